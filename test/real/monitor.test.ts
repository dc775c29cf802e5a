// The monitor beside the real, interactive Claude Code.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { singleInstance } from '../monitor/support/entries.js';
import { isRunning, ROOT, scratch } from '../support/scratch.js';
import { check, starts } from '../support/set-up.js';
import { headlessClaude, interactiveClaude } from './support/claude.js';
import { openMonitor, recordAlarms } from './support/monitor.js';

function npmServers(box) {
  symlinkSync(join(ROOT, 'node_modules'), box.path('node_modules'));
  return {
    everything: {
      command: 'node',
      args: [join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')],
    },
    files: { command: 'npx', args: ['--offline', '-y', '@modelcontextprotocol/server-filesystem', box.project] },
    memory: { command: join(ROOT, 'node_modules/.bin/mcp-server-memory') },
  };
}

const row = (name, state) => new RegExp(`${name} +\\S ${state}`);
const instancesOf = async (box, name) => (await check(box, ['--no-probe'])).server(name).instances;

test('three npm servers show the tools that the model gets, and only a kill raises anything', async () => {
  const box = scratch();
  const servers = npmServers(box);
  const alarms = recordAlarms(box);
  const claude = await interactiveClaude(box, { servers });
  const monitor = openMonitor(box);
  for (const tool of ['everything__echo', 'files__read_file', 'memory__read_graph'])
    await claude.offered(`mcp__${tool}`);
  const offered = await claude.tools();
  await monitor.shows('not probed');
  monitor.press('P');
  for (const name of Object.keys(servers)) {
    const amount = offered.filter((tool) => tool.startsWith(`mcp__${name}__`)).length;
    await monitor.shows(new RegExp(`${name} +${amount}/${amount} `));
    await monitor.shows(row(name, 'up'));
  }

  await claude.enter('/clear');
  await expect.poll(claude.terminal.screen).not.toContain('finished turn');
  await claude.offered('mcp__memory__read_graph');
  const [before] = await instancesOf(box, 'memory');
  await claude.enter('/mcp reconnect memory');
  await expect.poll(() => isRunning(before.pid)).toBe(false);
  await claude.offered('mcp__memory__read_graph');
  await claude.enter('/mcp disable files');
  await monitor.shows(row('files', 'off'));
  await claude.enter('/mcp enable files');
  await monitor.shows(row('files', 'up'));

  const second = await interactiveClaude(box);
  await second.offered('mcp__memory__read_graph');
  await monitor.shows('2 agents');
  await second.enter('/exit');
  await monitor.shows('1 agent ');
  const third = await headlessClaude(box);
  await third.offered('mcp__memory__read_graph');
  await third.quit();
  expect((await check(box, ['--no-probe'])).troubles).toEqual([]);
  expect(alarms).toEqual([]);

  const [{ pid }] = await instancesOf(box, 'memory');
  process.kill(pid, 'SIGKILL');
  await monitor.shows(row('memory', 'gone'));
  expect((await check(box, ['--no-probe'])).troubles).toEqual(['error disconnected memory']);
  await claude.enter('/mcp reconnect memory');
  await monitor.shows(row('memory', 'up'));
  await claude.enter('/exit');
  await monitor.shows(row('memory', 'idle'));
  expect((await check(box, ['--no-probe'])).troubles).toEqual([]);
  expect(alarms).toEqual([expect.stringMatching(/^error disconnected memory/)]);
});

test('opening the monitor leaves a single-instance server to its agent, and check owns up to ending it', async () => {
  const box = scratch();
  const claude = await interactiveClaude(box, { servers: { hub: singleInstance(box) } });
  const monitor = openMonitor(box);
  await claude.offered('mcp__hub__search');
  await monitor.shows(row('hub', 'up'));
  const [{ pid }] = starts(box);
  expect(await claude.call('mcp__hub__search')).toEqual({ text: String(pid), isError: false });
  expect(starts(box)).toHaveLength(1);

  expect(await check(box)).toMatchObject({ code: 1, troubles: ['error ended-by-probe hub', 'error disconnected hub'] });
  await claude.enter('/mcp reconnect hub');
  await monitor.shows(row('hub', 'up'));
  expect(await check(box)).toMatchObject({ code: 0, troubles: [] });
  expect((await claude.call('mcp__hub__search')).isError).toBe(false);
});

test('a server that a headless agent loses is a warning, and its next call mends it', async () => {
  const box = scratch();
  const claude = await headlessClaude(box, { servers: { memory: npmServers(box).memory } });
  await claude.offered('mcp__memory__read_graph');
  process.kill((await instancesOf(box, 'memory'))[0].pid, 'SIGKILL');
  await expect.poll(async () => (await check(box, ['--no-probe'])).troubles).toEqual(['warning disconnected memory']);
  await claude.call('mcp__memory__read_graph');
  expect((await check(box, ['--no-probe'])).troubles).toEqual([]);
});
