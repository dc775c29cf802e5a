import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { check, register } from '../support/set-up.js';

async function fixFor(box, hub, settings = {}) {
  register(box, { user: { hub }, ...settings });
  return (await check(box)).finding('probe-failed').fix;
}

const running = (code) => ({ command: process.execPath, args: ['-e', code] });

test.each([
  ['a known cause', 'const a = ;', /^Correct the code at [^]*too old for it\.$/],
  ['an unknown one', 'process.exit(3)', /^The cause is unknown.*try --trust-project\.$/],
])('in an untrusted folder, --trust-project never comes before %s', async (_, code, fix) => {
  expect(await fixFor(scratch(), running(code), { hasTrustDialogAccepted: false })).toMatch(fix);
});

test("the runtime that a script's #! line finds is named when it is not the shell's", async () => {
  const box = scratch();
  const old = box.write('~/old/node', `#!/bin/sh\necho "SyntaxError: Unexpected token '?'" >&2\nexit 1\n`, 0o755);
  const hub = { command: box.write('~/hub', '#!/usr/bin/env node\n', 0o755), env: { PATH: box.path('~/old') } };
  expect(await fixFor(box, hub)).toMatch(new RegExp(`^The client runs it with ${old}, while your shell's node is /`));
});
