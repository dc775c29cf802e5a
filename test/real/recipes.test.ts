// The recipes of docs/fleet.md, run as they are written there.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, ROOT, scratch } from '../support/scratch.js';
import { check, direct, freePort, offerTools, register } from '../support/set-up.js';
import { startTerminal } from './support/tmux.js';

const blocks = readFileSync(join(ROOT, 'docs/fleet.md'), 'utf8').match(/(?<=```\w+\n)[^]*?(?=```)/g);
const recipe = (words) => blocks.find((block) => block.includes(words));

function installed(box) {
  box.write('~/bin/.keep', '');
  symlinkSync(CLI, box.path('~/bin/mcptether'));
  return { PATH: `${box.path('~/bin')}:${box.env.PATH}` };
}

test('the tmux lines put the status in the bar', async () => {
  const box = scratch();
  register(box, { user: { hub: { command: 'no-such-program' }, docs: direct('docs') } });
  const config = box.write('tmux.conf', `${recipe('status-right')}set -g exit-unattached on\n`);
  const inner = ['env', '-u', 'TMUX', 'tmux', '-u', '-S', join(box.base, 'inner'), '-f', config, 'new', 'cat'];
  await startTerminal(box, inner, { env: installed(box) }).shows('mcp 1/2 ✖ hub command-not-found');
});

test('the entrypoint wraps the servers, serves metrics and becomes the agent', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  const address = `127.0.0.1:${await freePort()}`;
  const entrypoint = box.write('entrypoint.sh', recipe('exec "$@"').replace('0.0.0.0:9464', address), 0o755);
  const { pid } = box.start(entrypoint, ['sh', '-c', 'echo $$ > agent; exec sleep 300'], {
    env: installed(box),
    stdio: 'ignore',
  });
  await expect.poll(async () => (await fetch(`http://${address}/healthz`)).status).toBe(200);
  expect(Number(box.read('agent'))).toBe(pid);
  expect((await check(box, ['--production'])).troubles).toEqual([]);
});

test('the baseline recipe fails once a tool has gone', async () => {
  const box = scratch();
  box.write('.mcp.json', { mcpServers: { hub: direct('hub', { TOOLS_FILE: offerTools(box, 'a', 'b') }) } });
  const env = installed(box);
  const run = (script) =>
    new Promise((resolve) => box.start('sh', ['-ec', script], { env, stdio: 'ignore' }).on('exit', resolve));
  expect(await run(recipe('--baseline'))).toBe(0);
  offerTools(box, 'a');
  expect(await run(recipe('--baseline').trim().split('\n').at(-1))).toBe(1);
});
