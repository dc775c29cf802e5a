import { expect, onTestFinished } from 'vitest';
import { Screen } from '../../src/ui/screen.js';
import { showScreen } from '../../src/ui/show.js';
import { feedOf, NOW } from '../support/snapshots.js';
import { terminal } from '../support/terminal.js';

export const KEY = { enter: '\r', esc: '\x1b', down: '\x1b[B', up: '\x1b[A', pageDown: '\x1b[6~', pageUp: '\x1b[5~' };

/** The real screen on an emulated terminal, with a feed and a clock that the test moves. */
export async function open(snapshot, { columns = 120, rows = 36, ...options } = {}) {
  const term = terminal(columns, rows);
  const feed = feedOf(snapshot);
  const clock = { now: NOW };
  const stop = new AbortController();
  const { stdin, stdout } = term;
  const defaults = { feed, actions: {}, bell: true, env: {}, now: () => clock.now, stdin, stdout, signal: stop.signal };
  const done = showScreen({ ...defaults, ...options });
  const settled = done.catch(() => {});
  onTestFinished(() => {
    stop.abort();
    return settled;
  });
  await expect.poll(() => stdin.isRaw).toBe(true);
  return {
    ...term,
    feed,
    clock,
    stop,
    done,
    sees: (text) => expect.poll(term.text).toMatch(text),
    seesNo: (text) => expect.poll(term.text).not.toMatch(text),
  };
}

/** The screen without Ink or timers, for tests that must know that a key has been taken before they look. */
export function drive(snapshot, { columns = 120, rows = 36, ...options } = {}) {
  const feed = feedOf(snapshot);
  const clock = { now: NOW };
  const screen = new Screen(
    { feed, actions: {}, env: {}, now: () => clock.now, ...options },
    { width: columns, height: rows },
  );
  // oxlint-disable-next-line no-control-regex -- styles are escape sequences
  const bare = (line) => line.replace(/\x1b\[\d+m/g, '');
  const lines = () =>
    screen.frame().flatMap((band) =>
      band[0].lines.map((_, row) =>
        band
          .map((block) => bare(block.lines[row]).padEnd(block.width))
          .join('')
          .trimEnd(),
      ),
    );
  return {
    screen,
    clock,
    lines,
    text: () => lines().join('\n'),
    press: (...keys) => screen.press(keys),
    push(next) {
      feed.push(next);
      screen.refresh();
    },
    /** The name on the cursor's row. */
    selected: () => /▸. (\S+)/.exec(lines().join('\n'))?.[1],
  };
}

/** Lets replies that are already on their way arrive. */
export const replies = () => new Promise((resolve) => setImmediate(resolve));
