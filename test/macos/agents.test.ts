import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { check, register, watching } from '../support/set-up.js';

test("a session file is matched by its padded start time on a month's first days, and by no other", async () => {
  const box = scratch();
  const line = (pid) => `${pid}     1   ${pid}  2048   0:03.20 S+   ttys001  Sat Dec  5 01:17:05 2026     2.1.99`;
  box.write(`${box.host.root}/bin/ps`, `#!/bin/sh\necho '${line(501)}'; echo '${line(502)}'`, 0o755);
  const session = (pid, procStart) => box.write(`~/.claude/sessions/${pid}.json`, { pid, cwd: box.project, procStart });
  session(501, 'Sat Dec  5 01:17:05 2026');
  session(502, 'Fri Dec  4 01:17:05 2026');
  const { monitor } = await watching(box, { probing: 'never' });
  expect(monitor.snapshot().agents).toMatchObject([{ pid: 501, client: 'claude-code' }]);
});

test.each([
  ['a folder whose name is not ASCII', 'проект é\\x41', undefined],
  [
    'a program with spaces in its path, which is not on disk',
    'app',
    '/Users/me/Application Support/Claude Code/claude',
  ],
])('an agent with no session file is found with %s', async (_, folder, argv0) => {
  const box = scratch();
  const cwd = box.path(folder);
  mkdirSync(cwd);
  register(box);
  const { pid } = startAgent(box, { cwd, argv0, recorded: false });
  const { projectAgents } = await check(box, ['--no-probe', '--project', cwd]);
  expect(projectAgents).toMatchObject([{ pid, client: 'claude-code', project: cwd }]);
});
