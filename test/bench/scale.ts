// The time of a monitor's first look, without Node's start, on a set-up and on one ten times its size.
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Monitor } from '../../src/monitor/monitor.js';
import { scratch } from '../support/scratch.js';
import { direct, monitorOptions, register } from '../support/set-up.js';
import { compare, connectedAgent, idleProcesses, median, numbered, timed } from './measuring.js';

async function firstLook(box) {
  const monitor = new Monitor(monitorOptions(box, { probing: 'never' }));
  const ms = await timed(() => monitor.poll());
  await monitor.close();
  return ms;
}

const SET_UPS = {
  '200 servers, beside 20': async (box, size) => register(box, { user: numbered(20 * size, direct) }),
  '10,000 whitelisted tools, beside 1,000': async (box, size) => {
    register(box, { user: { hub: direct('hub', { TOOLS: String(1000 * size) }) } });
    box.write('.mcptether.json', { whitelist: Array.from({ length: 900 * size }, (_, at) => `tool_${at + 1}`) });
    await box.mcptether(['check']);
  },
  'a 50 MB client log, beside 5 MB': async (box, size) => {
    await connectedAgent(box, { hub: direct('hub') });
    const log = join(
      box.path('~/.cache'),
      readdirSync(box.path('~/.cache'), { recursive: true }).find((name) => name.endsWith('.jsonl')),
    );
    const line = `${readFileSync(log, 'utf8')
      .split('\n')[0]
      .replace(/Starting[^"]*/, "Tool 'search' completed successfully in 3ms")}\n`;
    appendFileSync(log, line.repeat((5e6 * size) / line.length));
  },
};

export async function measure() {
  const rows = [];
  for (const [what, setUp] of Object.entries(SET_UPS)) {
    const boxes = { baseline: scratch(), ours: scratch() };
    await setUp(boxes.baseline, 1);
    await setUp(boxes.ours, 10);
    rows.push({ what, unit: 'ms', ...(await compare(15, (side) => firstLook(boxes[side]))), target: 10 });
  }
  const box = scratch();
  register(box, { user: numbered(10, direct) });
  async function among(more) {
    await idleProcesses(box, more);
    const times = [];
    while (times.length < 15) times.push(await firstLook(box));
    return median(times);
  }
  const baseline = await among(290);
  return [...rows, { what: '3,000 processes, beside 300', unit: 'ms', ours: await among(2700), baseline, target: 10 }];
}
