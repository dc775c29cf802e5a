import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { CLI, isRunning, kill, ROOT, scratch } from '../support/scratch.js';
import {
  callAfterKill,
  CLAUDE,
  headlessClaude,
  interactiveClaude,
  PYTHON,
  serverPid,
  setUpClaude,
} from './support/claude.js';
import { startMockApi } from './support/mock-api.js';

const fixture = (name) => join(import.meta.dirname, 'support/servers', name);
const SERVERS = {
  'a TypeScript SDK 1.x server': [process.execPath, fixture('sdk1.mjs')],
  'a TypeScript SDK 2.x stateless server': [process.execPath, fixture('sdk2.mjs')],
  'a Python SDK server': [PYTHON, fixture('sdk.py')],
};
const FAKE = [process.execPath, join(ROOT, 'test/supervisor/servers/fake.mjs')];

const direct = ([command, ...args]) => ({ command, args });
const wrapped = (words) => direct([process.execPath, CLI, 'wrap', '--name', 'hub', '--', ...words]);

describe.each(Object.entries(SERVERS))('the interactive Claude Code and %s', (_, command) => {
  test('wrapped, the next call works after a kill between turns and after one during a call', async () => {
    const box = scratch();
    const claude = await interactiveClaude(box, { servers: { hub: wrapped(command) } });
    await claude.offered('mcp__hub__whoami');
    const first = await serverPid(claude);

    await kill(first);
    const second = await serverPid(claude);
    expect(second).not.toBe(first);

    const stalled = claude.call('mcp__hub__stall');
    await expect.poll(() => box.read('stalled'), { timeout: 60_000 }).toBe(`${second}\n`);
    await kill(second);
    expect(await stalled).toEqual({ isError: true, text: expect.stringMatching(/SIGKILL.*outcome is unknown/) });
    const third = await serverPid(claude);
    expect(third).not.toBe(second);
    expect(box.read('stalled')).toBe(`${second}\n`);

    await claude.enter('/exit');
    await expect.poll(() => isRunning(third)).toBe(false);
  });

  test('unwrapped, the call after a kill between turns fails', async () => {
    const { result } = await callAfterKill(scratch(), { servers: { hub: direct(command) } });
    expect(result).toMatchObject({ isError: true, text: expect.stringContaining('has disconnected') });
  });
});

describe('the headless Claude Code', () => {
  test('hears of a new tool from a stateless server that was restarted', async () => {
    const servers = { hub: wrapped(SERVERS['a TypeScript SDK 2.x stateless server']) };
    const claude = await headlessClaude(scratch(), { servers });
    await claude.offered('mcp__hub__whoami');
    await kill(await serverPid(claude));
    await claude.call('mcp__hub__grow');
    await claude.offered('mcp__hub__grown');
    expect(await claude.call('mcp__hub__grown')).toMatchObject({ text: expect.stringContaining('here') });
  });

  test('keeps its connection through a reply that is over its own limit', async () => {
    const claude = await headlessClaude(scratch(), { servers: { hub: wrapped(FAKE) } });
    await claude.offered('mcp__hub__whoami');
    const before = await serverPid(claude);
    const { text } = await claude.call('mcp__hub__large', { bytes: 17 * 1024 * 1024 });
    expect(text).toMatch(/17 MiB is over the limit of 16 MiB/);
    expect(await serverPid(claude)).toBe(before);
  });

  test('leaves no process behind when it quits, though the server ignores EOF and SIGTERM', async () => {
    const claude = await headlessClaude(scratch(), { servers: { hub: wrapped([...FAKE, '--stubborn']) } });
    await claude.offered('mcp__hub__whoami');
    const pid = await serverPid(claude);
    expect(await claude.quit()).toBe(0);
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  test('connects to a server that exits on server/discover', async () => {
    const claude = await headlessClaude(scratch(), { servers: { hub: wrapped([...FAKE, '--exit-on-discover']) } });
    await claude.offered('mcp__hub__whoami');
    expect(await serverPid(claude)).toBeGreaterThan(0);
  });

  test('is told why a server cannot start', async () => {
    const box = scratch();
    const env = setUpClaude(box, { servers: { hub: wrapped([PYTHON, '-c', 'import no_such_module']) } });
    // With a key, the client calls the API before it starts any server, and takes 18 s to give up on it.
    const api = { ANTHROPIC_BASE_URL: (await startMockApi()).url };
    const list = box.start(CLAUDE, ['mcp', 'list'], { env: { ...env, ...api }, stdio: ['ignore', 'pipe', 'inherit'] });
    expect(await readAll(list.stdout)).toMatch(/Failed to connect.*No module named/);
  });
});
