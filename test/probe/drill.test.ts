import { expect, test } from 'vitest';
import { drill } from '../../src/probe/drill.js';
import { isRunning, scratch } from '../support/scratch.js';
import { launchOf, npmServer, optionsFor, pidsOf, scripted } from './servers.js';

const ON_BROKEN_PIPE = "process.stdout.on('error', () => process.exit(0));";
const ON_RESET = "input.on('error', (error) => { note('errors', error.code); process.exit(0); });";

async function drilled(code) {
  const box = scratch();
  const results = await drill(scripted(box, code), optionsFor(box));
  expect(results.map(({ trial }) => trial)).toEqual(['stdin-closed', 'stdout-closed', 'connection-reset', 'sigterm']);
  expect(pidsOf(box).filter(isRunning)).toEqual([]);
  return { box, results, outcomes: results.map(({ outcome }) => outcome) };
}

test('a server that handles both errors is clean, and no tool is called', async () => {
  const { box, outcomes } = await drilled(ON_BROKEN_PIPE + ON_RESET);
  expect(outcomes).toEqual(['clean', 'clean', 'clean', 'clean']);
  expect(box.read('errors')).toBe('ECONNRESET\n');
  expect(new Set(box.read('methods').trim().split('\n'))).toEqual(
    new Set(['initialize', 'notifications/initialized', 'tools/list']),
  );
});

test('a server that handles only the broken pipe crashes on the reset', async () => {
  const { results, outcomes } = await drilled(ON_BROKEN_PIPE);
  expect(outcomes).toEqual(['clean', 'clean', 'crashed', 'clean']);
  expect(results[2].detail).toBe('exited with code 1 and a trace: Error: read ECONNRESET');
});

test('a server that ignores the end of its input is an orphan', async () => {
  const { results, outcomes } = await drilled(`linger(); ${ON_RESET}`);
  expect(outcomes).toEqual(['orphan', 'crashed', 'clean', 'clean']);
  expect(results[1].detail).toBe('exited with code 1 and a trace: Error: write EPIPE');
});

test('a child that outlives the server is an orphan', async () => {
  const { results } = await drilled(`${ON_BROKEN_PIPE + ON_RESET}
    if (fs.readFileSync('pids', 'utf8').trim() === String(process.pid)) {
      const child = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
      note('pids', child.pid);
      child.unref();
    }`);
  expect(results[0]).toMatchObject({
    outcome: 'orphan',
    detail: expect.stringMatching(/^exited with code 0 but left 1 process running/),
  });
});

test('a server that cannot start is tried once', async () => {
  const { box, outcomes } = await drilled('process.exit(2);');
  expect(outcomes).toEqual(Array(4).fill('not-started'));
  expect(pidsOf(box)).toHaveLength(1);
  expect((await drill(launchOf(box, 'no-such-server'), optionsFor(box)))[3].detail).toMatch(/^command not found/);
});

test('server-memory crashes only on a closed stdout', async () => {
  const box = scratch();
  const results = await drill(launchOf(box, process.execPath, [npmServer('memory')]), optionsFor(box));
  expect(results.map(({ outcome }) => outcome)).toEqual(['clean', 'crashed', 'clean', 'clean']);
});
