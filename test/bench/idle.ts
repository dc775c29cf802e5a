// The monitor left open on a terminal: what it costs while nothing happens, and how soon a death shows.
import { setTimeout as delay } from 'node:timers/promises';
import { CLI, scratch } from '../support/scratch.js';
import { direct, register, wrapped } from '../support/set-up.js';
import { connectedAgent, cpuMs, idleProcesses, numbered, onTerminal, residentMebibytes, timed } from './measuring.js';

/** Until each server's sparkline has filled, the screen changes every ten seconds. That period is measured apart. */
const WARM_UP_MS = 150_000;
const WATCH_MS = 120_000;
const DEATHS = 5;

export async function measure({ inkApp }) {
  const box = scratch();
  const user = numbered(10, wrapped);
  const agent = await connectedAgent(box, user);
  // With the agent's 31 and the three programs on their terminals, that makes about 300.
  await idleProcesses(box, 260);
  const [monitor, top, boxes] = [
    [process.execPath, CLI],
    ['top', '-d', '1'],
    [process.execPath, inkApp],
  ].map((words) => onTerminal(box, words));
  async function cpuOver(ms) {
    const before = [monitor, top].map(({ pid }) => cpuMs(pid()));
    await delay(ms);
    const [ours, baseline] = [monitor, top].map(({ pid }, at) => (100 * (cpuMs(pid()) - before[at])) / ms);
    return { unit: '%', ours, baseline };
  }
  await delay(5000);
  const early = await cpuOver(WARM_UP_MS);
  const settled = await cpuOver(WATCH_MS);
  const memory = { ours: residentMebibytes(monitor.pid()), baseline: residentMebibytes(boxes.pid()) };
  await top.end();

  async function slowest(names, expectedText) {
    const times = [];
    for (const name of names) {
      const pid = await agent.call(name);
      // Long enough for two deaths not to count as one incident, and at a different point of the poll each time.
      await delay(2130);
      monitor.forget();
      process.kill(pid, 'SIGKILL');
      times.push(await timed(() => monitor.writes(expectedText)));
      await delay(300);
    }
    return Math.max(...times);
  }
  const behindWrap = await slowest(Object.keys(user).slice(0, DEATHS), 'SIGKILL');
  const bare = Object.fromEntries(Array.from({ length: DEATHS }, (_, at) => [`bare-${at}`, direct(`bare-${at}`)]));
  register(box, { user: { ...user, ...bare } });
  for (const [name, entry] of Object.entries(bare)) await agent.connect(name, entry);
  const times = [];
  for (const [at, name] of Object.keys(bare).entries()) times.push(await slowest([name], `${at + 1} error`));
  return [
    { what: 'CPU, 10 quiet wrapped servers among 300 processes, beside `top -d 1`', ...settled, target: 1 },
    { what: 'the same, in the first 2.5 minutes', ...early },
    { what: 'memory of the monitor, beside the Ink app', unit: 'MiB', ...memory, target: 1.4 },
    { what: "a wrapped server's death to the screen, slowest of 5", unit: 'ms', ours: behindWrap, limit: 250 },
    {
      what: "an unwrapped server's death to the screen, slowest of 5",
      unit: 'ms',
      ours: Math.max(...times),
      limit: 2000,
    },
  ];
}
