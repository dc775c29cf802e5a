// From a key press to its frame, in our screen and in the four-box Ink app by turns.
import { PassThrough, Writable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { showScreen } from '../../src/ui/show.js';
import { crowded, feedOf, NOW } from '../support/snapshots.js';
import { showFourBoxes } from './baselines/four-boxes.jsx';
import { median } from './measuring.js';

const [WARM_UP, PRESSES] = [30, 150];
/** Longer than Ink's gap between frames, so that no press waits for it. */
const BETWEEN_KEYS = 25;
const END_OF_FRAME = '\x1b[?2026l';

function terminal() {
  let drawn = () => {};
  const write = (text, _encoding, done) => {
    if (text.includes(END_OF_FRAME)) drawn();
    done();
  };
  const stdout = Object.assign(new Writable({ decodeStrings: false, write }), { isTTY: true, columns: 120, rows: 40 });
  const stdin = Object.assign(new PassThrough(), { isTTY: true, setRawMode() {} });
  const times = [];
  async function press() {
    await pause(BETWEEN_KEYS);
    const start = performance.now();
    await new Promise((resolve) => {
      drawn = () => resolve(times.push(performance.now() - start));
      stdin.write('j');
    });
  }
  return { stdin, stdout, press, median: () => median(times.slice(WARM_UP)) };
}

export async function measure() {
  const [ours, baseline] = [terminal(), terminal()];
  const stop = new AbortController();
  const shown = showScreen({
    feed: feedOf(crowded(200, 50)),
    actions: {},
    bell: false,
    env: {},
    now: () => NOW,
    stdin: ours.stdin,
    stdout: ours.stdout,
    signal: stop.signal,
  });
  const boxes = showFourBoxes(baseline.stdin, baseline.stdout);
  for (let press = 0; press < WARM_UP + PRESSES; press++) {
    await ours.press();
    await baseline.press();
  }
  stop.abort();
  boxes.unmount();
  await shown;
  const what = 'key press to redraw, 200 servers and 10,000 tools, beside the Ink app';
  return [{ what, unit: 'ms', ours: ours.median(), baseline: baseline.median(), target: 3.5 }];
}
