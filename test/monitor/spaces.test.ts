// `ps` joins arguments with spaces, and on macOS programs live under `~/Library/Application Support`.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { check, direct, register, SERVER, wrapped } from '../support/set-up.js';

const SUPPORT = '~/Library/Application Support';

function linked(box, target, name) {
  box.write(`${name}.keep`, '');
  symlinkSync(target, box.path(name));
  return box.path(name);
}

test('an agent is found whatever spaces its path has, with arguments or without', async () => {
  const box = scratch();
  register(box);
  const node = linked(box, process.execPath, `${SUPPORT}/fnm/node versions/bin/node`);
  const script = box.write(`${SUPPORT}/fnm/node versions/lib/claude-code/cli.js`, 'process.stdin.resume()');
  const program = box.write(`${SUPPORT}/Claude/claude/versions/2.1.99`, '');
  const pids = [box.start(node, [script, '--resume']).pid, box.start('cat', [], { argv0: program }).pid];
  const { agents } = await check(box, ['--no-probe']);
  expect(agents.map(({ pid }) => pid).sort()).toEqual(pids.sort());
});

test("so are the servers of its flags, and servers with spaces in their paths and their wrappers' names", async () => {
  const box = scratch();
  const script = linked(box, SERVER, `${SUPPORT}/My Hub/the server.mjs`);
  const entries = { inline: direct('two  words'), filed: { command: process.execPath, args: [script] } };
  const file = box.write(`${SUPPORT}/more servers.json`, { mcpServers: { filed: entries.filed } });
  const inline = JSON.stringify({ mcpServers: { inline: entries.inline } }, null, 1);
  register(box, { user: { 'my-hub': wrapped('my hub') } });
  const agent = startAgent(box, { args: ['--mcp-config', file, inline] });
  const pids = {};
  for (const [name, entry] of Object.entries({ ...entries, 'my-hub': wrapped('my hub') }))
    pids[name] = await agent.connect(name, entry);
  const { servers, troubles } = await check(box, ['--no-probe']);
  expect(Object.fromEntries(servers.map(({ name, instances }) => [name, instances[0]?.pid]))).toEqual(pids);
  expect(troubles).toEqual([]);
});
