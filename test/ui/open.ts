// oxlint-disable no-control-regex -- frames are told from other escape sequences
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { createElement } from 'react';
import { expect, onTestFinished, vi } from 'vitest';
import { App } from '../../src/ui/app.js';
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

/** What a terminal sends for each named key. Esc is in the form that Ink need not wait for the rest of. */
const SEQUENCES = {
  Enter: KEY.enter,
  Esc: '\x1b[27u',
  Tab: '\t',
  'Shift-Tab': '\x1b[Z',
  Space: ' ',
  Backspace: '\x7f',
  '↑': KEY.up,
  '↓': KEY.down,
  '→': '\x1b[C',
  '←': '\x1b[D',
  PgUp: KEY.pageUp,
  PgDn: KEY.pageDown,
  Home: '\x1b[H',
  End: '\x1b[F',
  'Ctrl-U': '\x15',
};

/**
 * An app under ink-testing-library, with timers that the test moves. Each step resolves once React has nothing
 * left to render, so a test can also say what a key did not do.
 */
export async function driveApp(appOf, { columns, rows, timers = [] }) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', ...timers] });
  let now = NOW;
  const ink = render(null);
  onTestFinished(() => {
    ink.unmount();
    vi.useRealTimers();
  });
  // The library's terminal is 100 columns wide and has no rows.
  const setSize = (width, height) => {
    Object.defineProperties(ink.stdout, {
      columns: { value: width, configurable: true },
      rows: { value: height, configurable: true },
    });
  };
  async function settle() {
    for (let quiet = 0; quiet < 4; quiet++) {
      const frames = ink.frames.length;
      await new Promise((resolve) => setImmediate(resolve));
      if (ink.frames.length > frames) quiet = 0;
    }
  }
  const wait = (ms) => {
    now += ms;
    vi.advanceTimersByTime(ms);
    return settle();
  };
  const text = () => stripVTControlCharacters(ink.frames.findLast((frame) => !/^\x1b\[\?7[hl]$/.test(frame)));

  setSize(columns, rows);
  ink.rerender(appOf(() => now));
  await wait(0);
  return {
    frames: ink.frames,
    close: ink.unmount,
    settle,
    wait,
    text,
    lines: () => text().split('\n'),
    async press(...keys) {
      for (const key of keys) {
        ink.stdin.write(SEQUENCES[key] ?? key);
        await settle();
      }
    },
    resize(width, height) {
      setSize(width, height);
      ink.stdout.emit('resize');
      return settle();
    },
    /** The name on the cursor's row. */
    selected: () => /▸. +(\S+)/.exec(text())?.[1],
  };
}

/** The usual screen, driven so, with a feed that the test changes. */
export async function drive(snapshot, { columns = 120, rows = 36, ...options } = {}) {
  const feed = feedOf(snapshot);
  const appOf = (now) => createElement(App, { feed, actions: {}, bell: false, env: {}, now, ...options });
  const view = await driveApp(appOf, { columns, rows });
  return {
    ...view,
    push(next) {
      feed.push(next);
      return view.wait(100);
    },
  };
}
