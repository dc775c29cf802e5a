// Planning wraps in a well-used ~/.claude.json: ten beside one, and how long a key would have to wait meanwhile.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { planRepairs } from '../../src/repair/plan.js';
import { INSTALLATION, setUp } from '../repair/support/set-up.js';
import { compare, numbered } from './measuring.js';

export async function measure() {
  const box = setUp();
  const history = Array.from({ length: 100 }, (_, index) => `prompt ${index} `.repeat(50));
  const projects = numbered(1000, () => ({ history }));
  box.claude({ mcpServers: numbered(10, () => box.direct()), projects });
  const input = await box.readInput()();
  const ids = input.servers.map(({ id }) => id);
  const plan = (serverIds) => planRepairs(input, box.host, INSTALLATION, { serverIds, wrap: true, asked: 'yes' });

  const stalls = monitorEventLoopDelay({ resolution: 1 });
  stalls.enable();
  const times = await compare(5, async (side) => {
    const started = performance.now();
    const { changes } = await plan(side === 'ours' ? ids : ids.slice(0, 1));
    if (changes.length !== 1) throw new Error('Nothing was planned.');
    return performance.now() - started;
  });
  stalls.disable();
  const started = performance.now();
  JSON.parse(box.read('~/.claude.json'));
  const stall = { ours: stalls.max / 1e6, baseline: performance.now() - started };
  return [
    { what: 'planning ten wraps in a 50 MB config, beside one', unit: 'ms', ...times, target: 2 },
    { what: 'the longest wait of a key meanwhile, beside reading that file', unit: 'ms', ...stall, target: 2 },
  ];
}
