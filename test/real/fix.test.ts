import { once } from 'node:events';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { entryOf, innerOf, NODE, setUp, wrapLine } from '../repair/support/set-up.js';
import { isRunning, kill } from '../support/scratch.js';
import { freePort } from '../support/set-up.js';
import { callAfterKill, CLAUDE, headlessClaude, interactiveClaude, serverPid } from './support/claude.js';

const SERVER = [NODE, join(import.meta.dirname, 'support/servers/sdk1.mjs')];

async function expectToSurviveAKill(claude) {
  await claude.offered('mcp__hub__whoami');
  const first = await serverPid(claude);
  await kill(first);
  expect(await serverPid(claude)).not.toBe(first);
}

test('after fix --yes on a direct local entry that hides a wrapped one, Claude Code survives a kill', async () => {
  const box = setUp();
  box.claude({ user: entryOf(wrapLine(SERVER)), local: entryOf(SERVER) });
  await box.succeed(['fix', '--yes']);
  await expectToSurviveAKill(await interactiveClaude(box));
});

test('Claude Code keeps its server when the Node that ran fix is deleted, and when mcptether is', async () => {
  const box = setUp();
  box.claude({ user: entryOf(SERVER) });
  mkdirSync(box.path('~/old node'));
  const node = box.path('~/old node/node');
  symlinkSync(NODE, node);
  await box.fix('--wrap', '--yes');
  // A program sees its Node by the real path, which this test cannot delete.
  const { command, args } = box.user();
  box.claude({ user: { command, args: args.with(2, node) } });
  rmSync(node);
  await expectToSurviveAKill(await interactiveClaude(box));

  for (const path of [box.onPath, box.path('~/.local/share/mcptether')]) rmSync(path, { recursive: true, force: true });
  box.claude({ user: { command, args: args.with(3, box.path('~/gone/cli.js')) } });
  const claude = await interactiveClaude(box);
  await claude.offered('mcp__hub__whoami');
  expect(isRunning(await serverPid(claude))).toBe(true);
});

test.each([
  ['removed', {}],
  ['wrapped', { env: { ONLY_HERE: '1' } }],
])('a running Claude Code that lost the server gets it back as fix says, with the local entry %s', async (_, own) => {
  const box = setUp();
  box.claude({ user: entryOf(wrapLine(SERVER)), local: entryOf(SERVER, own) });
  const { claude, result } = await callAfterKill(box);
  expect(result).toMatchObject({ isError: true });

  const [command] = /\/mcp reconnect hub/.exec(await box.fix('--yes'));
  // The client takes a moment to notice the file, and until then it reconnects with the old entry.
  const occurrences = (text) => claude.terminal.screen().split(text).length - 1;
  const supervisors = async () => {
    const [typed, answered] = [command, 'Reconnected to hub'].map(occurrences);
    claude.terminal.type(command);
    await expect.poll(() => occurrences(command)).toBeGreaterThan(typed);
    claude.terminal.press('Enter');
    await expect.poll(() => occurrences('Reconnected to hub')).toBeGreaterThan(answered);
    // A process from such an early reconnect is abandoned by the next.
    const { instances } = (await box.check('--no-probe')).servers[0];
    return instances.filter(({ state }) => state !== 'orphan').map(({ supervisor }) => supervisor);
  };
  await expect.poll(supervisors, { timeout: 40_000, interval: 1000 }).toEqual(['mcptether']);
  await expectToSurviveAKill(claude);
});

test('Claude Code keeps a server that holds a port, when the advice after fix --wrap is followed', async () => {
  const box = setUp();
  const holder = box.write(
    '~/holds-a-port.mjs',
    `import { once } from 'node:events';
     import { createServer } from 'node:net';
     await once(createServer().listen(${await freePort()}, '127.0.0.1'), 'listening');
     await import(${JSON.stringify(SERVER[1])});`,
  );
  box.claude({ user: entryOf([NODE, holder]) });
  const claude = await interactiveClaude(box);
  await claude.offered('mcp__hub__whoami');
  const old = await serverPid(claude);

  const advice = await box.succeed(['fix', 'hub', '--wrap', '--yes']);
  const [, reconnect, words] =
    /run (\/mcp .+?) in the agent.* then run mcptether (.+?), and if that ends it, reconnect once more/.exec(advice);
  const answers = () => claude.terminal.screen().match(/Reconnected to hub|Couldn't reconnect to hub/g)?.length ?? 0;
  const send = async () => {
    const earlier = answers();
    await claude.enter(reconnect);
    await expect.poll(answers, { timeout: 90_000 }).toBeGreaterThan(earlier);
  };
  // The time that a person takes to read the advice, in which the client notices the file.
  await delay(3000);
  await send();
  expect(isRunning(old)).toBe(true);
  // The client writes its log late, and until then the old process is not known to be abandoned.
  await expect.poll(() => box.succeed(words.split(' ')), { timeout: 60_000 }).toContain(`Ended orphan ${old}`);
  await send();

  await expectToSurviveAKill(claude);
  expect(isRunning(old)).toBe(false);
});

test('60 repairs beside a Claude Code that keeps writing the same file lose nothing of either side', async () => {
  const box = setUp();
  const names = Array.from({ length: 60 }, (_, index) => `s${index}`);
  // A file of some size widens the moment between the client's read and its write.
  const history = Array.from({ length: 2000 }, (_, index) => `an earlier prompt, number ${index}`);
  box.claude({ history, mcpServers: Object.fromEntries(names.map((name) => [name, entryOf(['true', name])])) });
  const elsewhere = box.path('~/elsewhere');
  mkdirSync(elsewhere);
  const session = await headlessClaude(box, { args: ['--strict-mcp-config'] });

  const added = [];
  const repairs = { done: false };
  async function keepAdding() {
    while (!repairs.done) {
      const name = `c${added.length}`;
      added.push(name);
      const client = box.start(CLAUDE, ['mcp', 'add', name, 'true'], { cwd: elsewhere, stdio: 'ignore' });
      expect(await once(client, 'close')).toEqual([0, null]);
    }
  }
  let turn = Promise.resolve();
  const waiting = names.entries();
  async function keepRepairing() {
    for (const [index, name] of waiting) {
      expect(await box.fix(name, '--wrap', '--yes')).toContain('Repaired');
      if (index % 20 === 0) await (turn = turn.then(() => session.tools()));
    }
  }
  const repairing = Promise.all([keepRepairing(), keepRepairing()]).finally(() => (repairs.done = true));
  await Promise.all([keepAdding(), repairing]);
  expect(await session.quit()).toBe(0);

  const state = box.json('~/.claude.json');
  expect(names.filter((name) => innerOf(state.mcpServers[name])?.[1] !== name)).toEqual([]);
  expect(added.length).toBeGreaterThan(30);
  expect(added.filter((name) => !state.projects[elsewhere].mcpServers[name])).toEqual([]);
  console.log(`60 repairs beside ${added.length} writes of the client`);
}, 600_000);
