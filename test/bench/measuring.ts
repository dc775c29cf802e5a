import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { commandLine } from '../../src/model/text.js';
import { startAgent } from '../support/agent.js';
import { isRunning } from '../support/scratch.js';
import { register } from '../support/set-up.js';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** The median of each side's samples. The sides take turns, so that a busy moment falls on both. */
export async function compare(rounds, sample) {
  const samples = { ours: [], baseline: [] };
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? ['ours', 'baseline'] : ['baseline', 'ours']) samples[side].push(await sample(side));
  }
  return { ours: median(samples.ours.flat()), baseline: median(samples.baseline.flat()) };
}

/** Runs a command on a 120x40 pseudo-terminal, through util-linux `script`. */
export function onTerminal(box, words) {
  const line = `stty rows 40 cols 120; echo "pid $$"; exec ${commandLine(words)}`;
  const child = box.start('script', ['-qefc', line, '/dev/null'], { env: { TERM: 'xterm-256color' } });
  const closed = once(child, 'close');
  let output = '';
  let pid;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
    pid ??= Number(/pid (\d+)/.exec(output)?.[1]) || undefined;
  });
  onTestFinished(() => pid && isRunning(pid) && process.kill(pid, 'SIGKILL'));
  return {
    pid: () => pid,
    /** Waits for text that is written after the last that was waited for. */
    async writes(text) {
      while (!output.includes(text)) await once(child.stdout, 'data');
      output = '';
    },
    forget: () => (output = ''),
    end: () => (process.kill(pid, 'SIGKILL'), closed),
  };
}

/** The CPU time of all a process's threads, from the scheduler's nanosecond counts. */
export function cpuMs(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return (
    threads.reduce(
      (sum, thread) => sum + Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')),
      0,
    ) / 1e6
  );
}

export const residentMebibytes = (pid) =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

export const numbered = (amount, entryOf) =>
  Object.fromEntries(Array.from({ length: amount }, (_, at) => [`server-${at}`, entryOf(`server-${at}`)]));

/** An agent that has connected to each of these user servers. */
export async function connectedAgent(box, user) {
  register(box, { user });
  const agent = startAgent(box);
  for (const [name, entry] of Object.entries(user)) await agent.connect(name, entry);
  return agent;
}

export async function idleProcesses(box, amount) {
  const parent = box.start('sh', ['-c', `for n in $(seq ${amount}); do sleep 900 & done; echo; wait`]);
  await once(parent.stdout, 'data');
}
