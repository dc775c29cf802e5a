// What a full history costs the first frame, and a `log` of the last hour.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { HISTORY_STORE } from '../../src/model/history.js';
import { record, store } from '../history/support.js';
import { CLI, scratch } from '../support/scratch.js';
import { direct, register } from '../support/set-up.js';
import { compare, numbered, onTerminal, timed } from './measuring.js';

const SERVERS = 20;
const RECORD_BYTES = 500;

/** A home whose history is at its cap, spread evenly over this time and twenty servers. */
function home(spanMs) {
  const box = scratch();
  register(box, { user: numbered(5, direct) });
  const amount = spanMs === undefined ? 0 : Math.floor(HISTORY_STORE.maxBytes / RECORD_BYTES);
  const now = Date.now();
  const records = Array.from({ length: amount }, (_, at) =>
    record(now - spanMs * (1 - at / amount), at % 2 ? 'restarted' : 'exited', {
      server: `server-${(at >> 1) % SERVERS}`,
      message: 'x'.repeat(RECORD_BYTES - 200),
      tool: 'search',
    }),
  );
  store(box.host, records);
  return box;
}

const logOfAnHour = (boxes) =>
  compare(21, (side) =>
    timed(() => once(boxes[side].start(process.execPath, [CLI, 'log', '--since', '1h'], { stdio: 'ignore' }), 'close')),
  );

export async function measure() {
  const boxes = { ours: home(HISTORY_STORE.maxAgeMs), baseline: home() };
  const frame = await compare(31, async (side) => {
    rmSync(boxes[side].path('~/.local/state/mcptether/visits'), { recursive: true, force: true });
    let screen;
    const ms = await timed(() =>
      (screen = onTerminal(boxes[side], [process.execPath, CLI, '--no-probe'])).writes('server-4'),
    );
    await screen.end();
    return ms;
  });
  const month = await logOfAnHour(boxes);
  const day = await logOfAnHour({ ...boxes, ours: home(24 * 3600_000) });
  return [
    // The two sides do the same work, so the bound only allows for noise.
    { what: 'first frame with a full history, beside none', unit: 'ms', ...frame, target: 1.05 },
    { what: '`log --since 1h` on a full history, beside an empty one', unit: 'ms', ...month, target: 2 },
    { what: 'the same, if one day has filled it', unit: 'ms', ...day, target: 2 },
  ];
}
