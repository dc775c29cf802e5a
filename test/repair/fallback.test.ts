import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { fallbackShell } from '../../src/files/fallback-shell.js';
import { CLI } from '../support/scratch.js';
import { handshake } from './support/handshake.js';
import { entryOf, NODE, plainWrapLine, setUp } from './support/set-up.js';

/** An entry wrapped by a Node and an mcptether that can be deleted. Its server leaves a file named after its parent. */
function installed() {
  const box = setUp();
  const [node, cli, bin] = ['~/old node/node', '~/old mcptether/cli.js', '~/new bin'].map((path) => box.path(path));
  for (const folder of [dirname(node), bin, box.path('~/parents')]) mkdirSync(folder);
  symlinkSync(NODE, node);
  cpSync(dirname(CLI), dirname(cli), { recursive: true });
  const serve = box.write(
    '~/my server',
    `#!/bin/sh\n[ "$1" = "a b" ] && : >"${box.home}/parents/$PPID" && exec ${box.server.join(' ')}\n`,
    0o755,
  );
  const tail = ['wrap', '--name', 'hub', '--', serve, 'a b', '--'];
  const entry = entryOf([...fallbackShell('private'), node, cli, ...tail], { env: { PATH: bin } });
  /** With no wrapper and no shell left, the server is this process's own child. */
  const startsAs = async (started = entry) => {
    expect(await handshake(box, started)).toBe('hub');
    return readdirSync(box.path('~/parents')).includes(String(process.pid)) ? 'direct' : 'wrapped';
  };
  return { box, node, cli, bin, tail, entry, startsAs };
}

test('an entry stays wrapped through an upgrade of Node, and then of mcptether', async () => {
  const { box, node, cli, bin, startsAs } = installed();
  expect(await startsAs()).toBe('wrapped');
  rmSync(node);
  symlinkSync(NODE, `${bin}/node`);
  expect(await startsAs()).toBe('wrapped');
  rmSync(dirname(cli), { recursive: true });
  symlinkSync(box.onPath, `${bin}/mcptether`);
  expect(await startsAs()).toBe('wrapped');
});

test.each(['node', 'cli'])(
  'without its %s an entry starts the server directly, until fix repoints it',
  async (gone) => {
    const { box, bin, entry, startsAs, ...paths } = installed();
    rmSync(paths[gone]);
    for (const shim of ['node', 'mcptether'])
      box.write(`${bin}/${shim}`, '#!/bin/sh\necho no such version; exit 1', 0o755);
    expect(await startsAs()).toBe('direct');

    box.claude({ user: entry });
    const { findings } = await box.check('--no-probe');
    expect(findings).toMatchObject([{ rule: 'command-not-found', severity: 'warning' }]);
    await box.fix('--yes');
    expect(await box.problems()).toEqual([]);
  },
);

test('a shared entry is wrapped for a teammate who has mcptether, and direct for one who has not', async () => {
  const { box, bin, tail, startsAs } = installed();
  const entry = (PATH) => entryOf([...fallbackShell('shared'), 'mcptether', ...tail], { env: { PATH } });
  expect(await startsAs(entry(dirname(box.onPath)))).toBe('wrapped');
  expect(await startsAs(entry(bin))).toBe('direct');
});

test('fix moves a line of release 0.1.0 over, once, and undo gives it back', async () => {
  const box = setUp();
  box.claude({ user: entryOf(plainWrapLine(box.server)) });
  const original = box.read('~/.claude.json');
  expect(await box.problems()).toEqual([]);
  expect(await box.fix('--yes')).toContain('start even without mcptether');
  expect(box.user().args.slice(0, 2)).toEqual(fallbackShell('private').slice(1));
  expect(await box.fix('--yes')).toContain('Nothing to repair');
  await box.undo();
  expect(box.read('~/.claude.json')).toBe(original);
});
