// Root ignores modes, so a file where `~/.local` should be stands in for a read-only home.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { wrapperFolders } from '../../src/supervisor/wrapper-folders.js';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { check, register, watching, wrapped } from '../support/set-up.js';

/** With `isSharedTaken`, this home's folders in /tmp and /dev/shm are links to another, which must not be used. */
async function connect({ isSharedTaken, hasXdg }) {
  const box = scratch();
  box.write('~/.local', '');
  mkdirSync(box.path('elsewhere'));
  for (const { path } of wrapperFolders({ ...box.host, root: '/' }).filter(({ isShared }) => isShared)) {
    onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
    if (isSharedTaken) symlinkSync(box.path('elsewhere'), path);
  }
  const env = hasXdg ? { XDG_STATE_HOME: box.path('state') } : {};
  register(box, { user: { hub: wrapped('hub', env) } });
  const agent = startAgent(box);
  await agent.connect('hub', wrapped('hub', env));
  return { box, agent, env, pid: await agent.call('hub') };
}

// macOS has no /dev/shm to put a link in.
const onLinux = test.runIf(existsSync('/dev/shm'));

onLinux.each([
  ['with no XDG_STATE_HOME', {}],
  ['with one that only the wrapper has', { hasXdg: true }],
  ['with only XDG_STATE_HOME to write in', { hasXdg: true, isSharedTaken: true }],
])('a wrapper is seen and restarted %s', async (_, options) => {
  const { box, agent, env, pid } = await connect(options);
  const monitor = { env: options.isSharedTaken ? env : {} };
  expect((await check(box, [], monitor)).server('hub').instances[0].calls.total).toBe(1);
  expect((await box.mcptether(['restart', 'hub'], monitor)).code).toBe(0);
  expect(await agent.call('hub')).not.toBe(pid);
});

onLinux('with nowhere to write, calls go on and the monitor says that it cannot see the wrapper', async () => {
  const { box } = await connect({ isSharedTaken: true });
  const live = await watching(box, { probing: 'never' });
  await live.pass(20_000);
  expect([live.troubles(), readdirSync(box.path('elsewhere'))]).toEqual([['warning wrapper-unseen hub'], []]);
  const { stderr } = await box.mcptether(['wrap', '--name', 'hub', '--', 'cat']);
  expect(stderr).toContain('no monitor can follow this server');
});
