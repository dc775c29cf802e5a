import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readWrapLine } from '../../src/files/wrap-line.js';
import { CLI, scratch } from '../support/scratch.js';
import { direct, register } from '../support/set-up.js';

const CLI_OF_0_1_0 = "#!/usr/bin/env node\nrequire('./chunk-loader.js').load('./chunks/cli-VQW4X2WS.js');\n";

/** A copy of the build in npx's cache. */
function npxInstall(box) {
  const dist = box.path('~/.npm/_npx/1f/node_modules/mcptether/dist');
  cpSync(dirname(CLI), dist, { recursive: true });
  return dist;
}

async function exitCode(box, cli, ...args) {
  const [code] = await once(box.start(process.execPath, [cli, ...args], { stdio: 'ignore' }), 'close');
  return code;
}

/** Wraps a fresh entry, and returns the cli.js that its wrap line names. */
async function wrapWith(box, dist) {
  register(box, { user: { hub: direct('hub', { TOOLS: '3' }) } });
  expect(await exitCode(box, join(dist, 'cli.js'), 'fix', '--wrap', '--yes')).toBe(0);
  return JSON.parse(box.read('~/.claude.json')).mcpServers.hub.args.find((arg) => arg.endsWith('/cli.js'));
}

test("release 0.1.0's cli.js is known as ours wherever it is", () => {
  const cli = scratch().write('moved/cli.js', CLI_OF_0_1_0);
  expect(readWrapLine(['node', cli, 'wrap', '--name', 'hub', '--', 'true'])).toMatchObject({ name: 'hub' });
});

test('each build gets a lasting copy of its own, and leaves the earlier ones', async () => {
  const box = scratch();
  const dist = npxInstall(box);
  const first = await wrapWith(box, dist);
  expect(await wrapWith(box, dist)).toBe(first);
  appendFileSync(join(dist, 'main.js'), '// another build\n');
  expect(await wrapWith(box, dist)).not.toBe(first);
  expect(existsSync(first)).toBe(true);
});

test('a lasting copy finds its worker thread, under a home whose package.json says CommonJS', async () => {
  const box = scratch();
  box.write('~/package.json', { type: 'commonjs' });
  const cli = await wrapWith(box, npxInstall(box));
  rmSync(box.path('~/.npm'), { recursive: true });
  // A file this long is parsed in the worker thread.
  box.write('long.py', `${'# padding\n'.repeat(30_000)}TOOLS = ["tool_1", "tool_2", "tool_3"]\n`);
  const check = () => exitCode(box, cli, 'check', '--whitelist', 'long.py#TOOLS');
  expect(await check()).toBe(0);
  rmSync(join(dirname(cli), 'parser-thread.js'));
  expect(await check()).not.toBe(0);
});
