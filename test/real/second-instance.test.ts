// The monitor beside the real Claude Code, whose server ends its earlier process whenever it starts.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { isRunning, ROOT, scratch } from '../support/scratch.js';
import { interactiveClaude, serverPid } from './support/claude.js';
import { openMonitor } from './support/monitor.js';

const SINGLE_INSTANCE = `import { appendFileSync, existsSync, readFileSync } from 'node:fs';
const earlier = existsSync('pids') && Number(readFileSync('pids', 'utf8').trim().split('\\n').at(-1));
try {
  if (earlier) process.kill(earlier, 'SIGTERM');
} catch {}
appendFileSync('pids', process.pid + '\\n');
await import(${JSON.stringify(pathToFileURL(join(ROOT, 'test/real/support/servers/sdk1.mjs')).href)});
`;

test('opening the monitor beside a single-instance server leaves the agent its tools', async () => {
  const box = scratch();
  const hub = { command: process.execPath, args: [box.write('hub.mjs', SINGLE_INSTANCE)] };
  const claude = await interactiveClaude(box, { servers: { hub } });
  await claude.offered('mcp__hub__whoami');
  const pid = await serverPid(claude);

  const monitor = openMonitor(box);
  await monitor.shows(/hub +● up/);
  await monitor.shows(/1 not probed.* p allows/);
  // CPU and memory come some rounds after the one in which a probe would have started.
  await monitor.shows(/hub +● up.* \d+M +\d+%/);
  expect(await serverPid(claude)).toBe(pid);

  monitor.press('C-c');
  await expect.poll(() => isRunning(monitor.pid)).toBe(false);
  expect(await serverPid(claude)).toBe(pid);
  expect(box.read('pids')).toBe(`${pid}\n`);
});
