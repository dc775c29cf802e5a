import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, scratch } from '../support/scratch.js';
import { headlessClaude, serverPid } from './support/claude.js';

test.each([
  ['--fast-start', 'sdk1.mjs'],
  ['--lazy', 'sdk2.mjs'],
])('with %s, the first request of claude -p has the tools of %s, which takes 6 s', async (flag, file) => {
  const box = scratch();
  const server = join(import.meta.dirname, 'support/servers', file);
  const slow = ['sh', '-c', 'echo >> starts; sleep 6; exec "$0" "$1"', process.execPath, server];
  const servers = { hub: { command: process.execPath, args: [CLI, 'wrap', '--name', 'hub', flag, '--', ...slow] } };
  const first = await headlessClaude(box, { servers });
  expect(await first.tools()).not.toContain('mcp__hub__whoami');
  await first.offered('mcp__hub__whoami');
  await first.quit();

  box.write('starts', '');
  const second = await headlessClaude(box, { servers });
  expect(await second.tools()).toContain('mcp__hub__whoami');
  if (flag === '--lazy') expect(box.read('starts')).toBe('');
  await serverPid(second);
  expect(box.read('starts')).toBe('\n');
});
