// oxlint-disable no-control-regex -- these tests read escape sequences
import { once } from 'node:events';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test, vi } from 'vitest';
import { bundling } from '../../scripts/bundling.mjs';
import { followFeed } from '../../src/ui/state/follow-feed.js';
import { ROOT, scratch } from '../support/scratch.js';
import { event, feedOf, finding, NOW, server, snapshot, troubled } from '../support/snapshots.js';
import { terminal } from '../support/terminal.js';
import { drive, KEY, open } from './open.js';

async function expectRestored({ text, emulator, stdin, seen, feed }) {
  expect((await text()).trim()).toBe('');
  expect([emulator.buffer.active.type, stdin.isRaw, emulator.modes.bracketedPasteMode]).toEqual([
    'normal',
    false,
    false,
  ]);
  expect(
    seen.writes
      .join('')
      .match(/\x1b\[\?25[hl]/g)
      .at(-1),
  ).toBe('\x1b[?25h');
  expect([emulator.modes.wraparoundMode, feed.listeners.size]).toEqual([true, 0]);
}

test.each([
  ['q', ({ type }) => type('q')],
  ['Ctrl-C', ({ type }) => type('\x03')],
  ['a signal', ({ stop }) => stop.abort()],
  ['the end of input', ({ stdin }) => stdin.end()],
  ['EIO', ({ stdin }) => stdin.emit('error', new Error('read EIO'))],
])('%s ends it and restores the terminal', async (_, end) => {
  const shown = await open(troubled());
  await shown.sees('agent-hub');
  expect(shown.emulator.buffer.active.type).toBe('alternate');
  end(shown);
  await shown.done;
  await expectRestored(shown);
});

test.each([
  ['an action that never replies', 'f', 'Planning a repair'],
  ['a question', 'u', 'Sure?'],
  ['the details', '\r', 'Registrations'],
  ['the filter', '/x', '/x█'],
  ['a paste that never ends', '?\x1b[200~text', '─ Help'],
])('Ctrl-C works during %s', async (_, keys, sign) => {
  const undo = async () => ({ kind: 'question', title: 'Sure?', lines: [], choices: [{ label: 'Undo', run: undo }] });
  const shown = await open(troubled(), { actions: { fix: () => new Promise(() => {}), undo } });
  shown.type(keys);
  await shown.sees(sign);
  shown.type('\x03');
  await shown.done;
  await expectRestored(shown);
});

test('SIGTERM ends a command whose shutdown is stuck', async () => {
  const { base, start } = scratch();
  const outfile = join(base, 'stuck.mjs');
  const contents = `
    import { stopSignal } from './src/commands/shared/signals.js';
    stopSignal();
    setInterval(() => {}, 1000);
    console.log('ready');`;
  await build({ ...bundling, stdin: { contents, resolveDir: ROOT }, outfile });
  const child = start(process.execPath, [outfile]);
  await once(child.stdout, 'data');
  child.kill('SIGTERM');
  expect(await once(child, 'close')).toEqual([2, null]);
});

test('it ends when its output breaks', async () => {
  const { stdout, stdin, done } = await open(troubled());
  stdout.destroy(new Error('write EPIPE'));
  await done;
  expect(stdin.isRaw).toBe(false);
});

test.each([
  ['drawing', { ...troubled(), agents: undefined }],
  ['taking a snapshot', { ...troubled(), servers: undefined }],
])('a fault in %s restores the terminal and is passed on', async (_, broken) => {
  const quiet = vi.spyOn(console, 'error').mockImplementation(() => {});
  const shown = await open(troubled());
  shown.feed.push(broken);
  await expect(shown.done).rejects.toThrow(TypeError);
  await expectRestored(shown);
  quiet.mockRestore();
});

test('a change writes only the lines that changed, and no key clears the screen', async () => {
  const { sees, seen, feed, type } = await open(troubled());
  await sees('agent-hub');
  seen.writes.length = 0;
  feed.push({
    ...troubled(),
    events: [event('memory', 'reconnected', { at: new Date(NOW - 4 * 3_600_000).toISOString() }), ...troubled().events],
  });
  await sees('reconnected');
  expect(seen.writes.join('').match(/\x1b\[K/g)).toHaveLength(1);

  type(KEY.enter);
  await sees('Registrations');
  type('?');
  await sees('─ Help');
  expect(seen.writes.join('')).not.toMatch(/\x1b\[\d*J|\x1b\[2K|\x1bc/);
});

test('it renders nothing until something visible changes', async () => {
  const view = await drive(troubled());
  const frames = view.frames.length;
  await view.wait(30_000);
  const relisted = troubled();
  relisted.takenAt = relisted.servers[0].tools.at = new Date(NOW + 30_000).toISOString();
  await view.push(relisted);
  expect(view.frames).toHaveLength(frames);
  await view.wait(30_000);
  expect(view.text()).toMatch(/14:03[^]*gone 5m/);
});

test('outside text cannot colour, link or move anything', async () => {
  const hostile = 'a\x1b[35mb\x1b]8;;https://example.com\x07c\x1b[2J\u202ed';
  const { sees, seen, type } = await open(snapshot({ servers: [server(hostile)], events: [event(hostile, hostile)] }));
  await sees(/abcd +abcd/);
  type(KEY.enter);
  await sees('╭─ abcd ─');
  expect(seen.writes.join('')).not.toMatch(/\x1b\[35m|example|\u202e/);
});

test('a busy feed is read at once and then at intervals, and a quiet one when the screen would go stale', () => {
  vi.useFakeTimers();
  const feed = feedOf(snapshot());
  const refresh = vi.fn(() => 60_000);
  const stop = followFeed(feed, refresh);
  const reads = (after) => (vi.advanceTimersByTime(after), refresh.mock.calls.length);
  const counts = [reads(1000)];
  for (let change = 0; change < 100; change++) feed.push(snapshot());
  counts.push(reads(0), reads(1000), reads(58_000), reads(2000));
  stop();
  counts.push(reads(600_000));
  vi.useRealTimers();
  expect(counts).toEqual([1, 2, 3, 3, 4, 4]);
});

test('Ctrl-L draws over what something else has written', async () => {
  const { sees, text, emulator, type } = await open(troubled());
  await sees('agent-hub');
  const before = await text();
  emulator.write('\x1b[36Hwall\n\nmessage');
  await sees('message');
  type('\x0c');
  await expect.poll(text).toBe(before);
});

test('colours are from the palette, and NO_COLOR leaves the same text with none', async () => {
  const [coloured, bare] = [await open(troubled()), await open(troubled(), { env: { NO_COLOR: '1' } })];
  const codes = ({ seen }) =>
    [...new Set(seen.writes.join('').match(/(?<=\x1b\[)[\d;]+(?=m)/g))].map(Number).sort((a, b) => a - b);
  for (const shown of [coloured, bare]) await shown.sees('q quit');
  expect(await bare.text()).toBe(await coloured.text());
  expect(codes(coloured).filter((code) => code >= 30)).toEqual([31, 32, 33, 36, 39]);
  expect(codes(bare)).toEqual([1, 2, 7, 22, 27]);
});

test('a new error rings and takes the title, which is given back', async () => {
  const shown = await open(snapshot({ servers: [server('hub')] }));
  shown.emulator.write('\x1b]2;shell\x07');
  shown.feed.push(snapshot({ servers: [server('hub')], findings: [finding('hub', 'disconnected')] }));
  await expect.poll(() => [shown.seen.bells, shown.seen.title]).toEqual([1, '✖ mcptether: hub disconnected']);
  shown.type('q');
  await shown.done;
  await expect.poll(() => shown.seen.title).toBe('shell');
});

test('with the bell off, a new error neither rings nor takes the title', async () => {
  const { feed, sees, seen } = await open(snapshot(), { bell: false });
  feed.push(troubled());
  await sees('3 errors');
  expect([seen.bells, seen.title]).toEqual([0, '']);
});

test('bundled and with CI set, it draws, hands the terminal back on Ctrl-Z and redraws after a stop', async () => {
  const { base, start } = scratch();
  const outfile = join(base, 'screen.mjs');
  const contents = `
    import { showScreen } from './src/ui/show.js';
    import { feedOf, troubled } from './test/support/snapshots.js';
    const stdin = Object.assign(process.stdin, { isTTY: true, setRawMode: (raw) => console.error(raw ? 'raw' : 'cooked') });
    const stdout = Object.assign(process.stdout, { isTTY: true, columns: 80, rows: 24 });
    const { signal } = new AbortController();
    await showScreen({ feed: feedOf(troubled()), actions: {}, env: {}, now: Date.now, stdin, stdout, signal });
`;
  await build({ ...bundling, stdin: { contents, resolveDir: ROOT }, outfile });
  const term = terminal(80, 24);
  // Its process group has no shell, so the system drops the stop and it carries on at once.
  const child = start(process.execPath, [outfile], { env: { CI: 'true' } });
  let modes = '';
  child.stdout.setEncoding('utf8').pipe(term.stdout);
  child.stderr.on('data', (text) => (modes += text));
  await expect.poll(() => modes).toBe('raw\n');
  await expect.poll(term.text).toContain('▸✖ agent-hub');

  child.stdin.write('\x1a');
  await expect.poll(() => modes).toBe('raw\ncooked\nraw\n');
  child.stdin.write('j');
  await expect.poll(term.text).toMatch(/1 Scopes[^]*▸ +knowledge/);
  expect(term.seen.writes.join('').match(/\?1049[hl]/g)).toEqual(['?1049h', '?1049l', '?1049h']);

  child.kill('SIGSTOP');
  term.emulator.write('\x1b[2J');
  await expect.poll(term.text).not.toContain('Scopes');
  child.kill('SIGCONT');
  await expect.poll(term.text).toContain('1 Scopes');

  child.stdin.write('q');
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(modes.match(/raw|cooked/g).at(-1)).toBe('cooked');
});
