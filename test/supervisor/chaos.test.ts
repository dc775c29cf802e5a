import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { connectWrapped, gone, journalText } from './support/client.js';

const KILLS = 1000;
const CALLERS = 8;

test('through 1,000 kills under concurrent calls, each request has one answer, no call runs twice and nothing is left', async () => {
  const box = scratch();
  const command = ['sh', join(import.meta.dirname, 'servers/ledger.sh')];
  const client = await connectWrapped(box, { command, flags: ['--max-backoff', '5ms'] });
  const descriptors = () => (process.platform === 'linux' ? readdirSync(`/proc/${client.child.pid}/fd`).length : 0);
  const descriptorsAtStart = descriptors();
  const killed = new Set();
  let requests = 1;

  async function caller(serial) {
    while (killed.size < KILLS) {
      const turn = requests++;
      const { result } = await client.request(serial % 4 === 0 ? 'tools/list' : 'tools/call', { name: 'work' });
      if (result) expect(result.ready).toBe(1);
      if (!result?.pid || turn % 5 !== 0 || killed.has(result.pid)) continue;
      killed.add(result.pid);
      process.kill(result.pid, killed.size % 2 ? 'SIGKILL' : 'SIGTERM');
    }
  }
  await Promise.all(Array.from({ length: CALLERS }, (_, serial) => caller(serial)));
  await expect.poll(descriptors).toBeLessThanOrEqual(descriptorsAtStart);
  client.child.stdin.end();
  await client.exited;

  const answers = client.received.filter(({ method }) => !method);
  const ran = box.read('ran').trim().split('\n').map(Number);
  const wasRun = new Set(ran);
  expect(new Set(answers.map(({ id }) => id)).size).toBe(requests);
  expect(answers).toHaveLength(requests);
  expect(wasRun.size).toBe(ran.length);
  expect(answers.filter(({ id, result }) => result?.pid && !wasRun.has(id))).toEqual([]);
  expect(answers.filter(({ id, error }) => error && wasRun.has(id) && !/unknown/.test(error.message))).toEqual([]);
  expect(answers.filter(({ error }) => /outcome is unknown/.test(error?.message)).length).toBeGreaterThan(0);
  await gone(...box.read('pids').trim().split(/\s+/).map(Number));
  expect(journalText(box).length).toBeLessThanOrEqual(128 * 1024);
  expect(journalText(box)).toMatch(/^\{"version":1,/);
}, 600_000);
