// The recipes of docs/guides, run as they are written there.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { direct, offerTools, register } from '../support/set-up.js';
import { installed, recipe, shell } from './support/recipes.js';
import { startTerminal } from './support/tmux.js';

test('the tmux lines put the status in the bar', async () => {
  const box = scratch();
  register(box, { user: { hub: { command: 'no-such-program' }, docs: direct('docs') } });
  const config = box.write('tmux.conf', `${recipe('status-right')}set -g exit-unattached on\n`);
  const inner = ['env', '-u', 'TMUX', 'tmux', '-u', '-S', join(box.base, 'inner'), '-f', config, 'new', 'cat'];
  await startTerminal(box, inner, { env: installed(box) }).shows('mcp 1/2 ✖ hub command-not-found');
});

test('the baseline recipe fails once a tool has gone', async () => {
  const box = scratch();
  box.write('.mcp.json', { mcpServers: { hub: direct('hub', { TOOLS_FILE: offerTools(box, 'a', 'b') }) } });
  const env = installed(box);
  const run = (script) => shell(box, script, env);
  expect(await run(recipe('--baseline'))).toBe(0);
  offerTools(box, 'a');
  expect(await run(recipe('--baseline').trim().split('\n').at(-1))).toBe(1);
});
