// Disks that really are read-only or full, and a config that is a mount point, as containers have them.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { text as readAll } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { CLI } from '../support/scratch.js';
import { NODE, setUp, wrapLine } from './support/set-up.js';

const STATE = '~/.local/state';
const READ_ONLY = `mount -t tmpfs -o ro tmpfs ${STATE}`;
const FULL = `mount -t tmpfs -o size=8k tmpfs ${STATE} && head -c 8192 /dev/zero > ${STATE}/filler`;
const mayMount = spawnSync('unshare', ['--mount', 'true']).status === 0;

/** The mounts are seen by this command alone, and go with it. */
function startAfter(box, mounts, words) {
  mkdirSync(box.path(STATE), { recursive: true });
  return box.start('unshare', ['--mount', 'sh', '-c', `${mounts} && exec "$@"`, 'sh', ...words]);
}

describe.runIf(mayMount)('in a mount namespace', () => {
  test.each([
    ['a read-only state folder', READ_ONLY, `read-only at ${STATE}/mcptether`],
    ['a full state folder', FULL, `the disk is full at ${STATE}/mcptether`],
    ['a bind-mounted config', 'mount --bind ~/.claude.json ~/.claude.json', '~/.claude.json is a mount point'],
  ])('fix with %s says where it failed, and changes nothing', async (_, mounts, said) => {
    const box = setUp();
    const original = box.read(box.claude({ user: box.direct() }));
    const child = startAfter(box, mounts, [NODE, CLI, 'fix', '--wrap', '--yes']);
    const [stdout, stderr, [code]] = await Promise.all([
      readAll(child.stdout),
      readAll(child.stderr),
      once(child, 'close'),
    ]);
    expect([code, (stdout + stderr).replace(/\s+/g, ' ')]).toEqual([2, expect.stringContaining(said)]);
    expect(box.read('~/.claude.json')).toBe(original);
    expect(readdirSync(box.home).filter((name) => name.includes('claude'))).toEqual(['.claude.json']);
  });

  test.each([
    ['read-only', READ_ONLY],
    ['full', FULL],
  ])('wrap relays, and restarts its server, with a state folder that is %s', async (_, mounts) => {
    const box = setUp();
    const diesOnce = `[ -e died ] && exec ${box.server.join(' ')}; read -r line; touch died; exit 1`;
    const child = startAfter(box, mounts, wrapLine(['sh', '-c', diesOnce]));
    const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`);
    const [line] = await once(createInterface({ input: child.stdout }), 'line');
    expect([JSON.parse(line).result?.serverInfo.name, box.read('died')]).toEqual(['hub', '']);
    child.stdin.end();
    expect(await once(child, 'exit')).toEqual([0, null]);
  });
});
