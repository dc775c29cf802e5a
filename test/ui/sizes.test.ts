import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { wrap } from '../../src/ui/draw/wrap.js';
import { KEYS } from '../../src/ui/keys.js';
import { event, finding, instance, registration, server, snapshot, tools, troubled } from '../support/snapshots.js';
import { drive, open, replies } from './open.js';

const ODD_TEXT = `日本語😀e\u0301\x1b[2J\r\n\t${'長'.repeat(150)}`;

/** What an edited file could hold and still pass the schema. */
function odd() {
  const figures = {
    cpu: -5,
    memory: 1e300,
    restarts: -1.5,
    history: [
      { cpu: -1, memory: 0 },
      { cpu: 1e308, memory: -3 },
    ],
  };
  const tree = [-3, 1e9, 0.5].map((depth) => ({ pid: -1, depth, command: ODD_TEXT }));
  const hidden = [1, 2].map(() => ({ name: 'absent', by: '', kind: 'whitelist' }));
  return snapshot({
    home: '',
    projects: [],
    files: [],
    agents: [],
    servers: [
      server(ODD_TEXT, {
        instances: [instance({ ...figures, tree, stderr: [ODD_TEXT, ''] })],
        tools: tools({ offered: [], hidden }),
      }),
      server('', {
        project: '',
        client: 'codex',
        registrations: [],
        instances: [],
        tools: null,
        since: '9999-01-01T00:00:00Z',
      }),
      server('', { registrations: Array.from({ length: 7 }, () => registration({ invocation: ODD_TEXT, file: '' })) }),
    ],
    findings: [
      finding(ODD_TEXT, 'orphan', { message: ODD_TEXT, fix: '' }),
      finding('absent', 'not-registered', { message: '' }),
    ],
    events: [event(null, ODD_TEXT, { count: -1 }), event('absent', '', { at: '0001-01-01T00:00:00Z' })],
  });
}

function expectToFill({ screen }, width, height) {
  const bands = screen.frame();
  expect(bands.reduce((sum, [first]) => sum + first.lines.length, 0)).toBe(height);
  for (const band of bands) {
    expect(band.reduce((sum, block) => sum + block.width, 0)).toBe(width);
    expect(new Set(band.map(({ lines }) => lines.length)).size).toBe(1);
    // oxlint-disable-next-line no-control-regex -- only styles may be escape sequences
    const faulty = (line, room) => stringWidth(line) > room || /\x1b(?!\[\d+m)|[\r\n\t]|NaN|undefined/.test(line);
    expect(band.flatMap((block) => block.lines.filter((line) => faulty(line, block.width)))).toEqual([]);
  }
}

test('any keys at any size fill the terminal exactly, whatever the snapshot holds', async () => {
  const keys = fc.constantFrom(
    ...KEYS.flatMap((binding) => binding.keys).filter((key) => key !== 'q' && key !== 'Ctrl-C'),
    '語',
  );
  const size = fc.record({ width: fc.integer({ min: 1, max: 200 }), height: fc.integer({ min: 1, max: 60 }) });
  const lines = [
    { text: ODD_TEXT, tone: 'added' },
    { text: '', tone: 'plain' },
  ];
  const say = async () => ({ kind: 'notice', text: ODD_TEXT, tone: 'error' });
  const ask = (amount) => async () => ({
    kind: 'question',
    title: ODD_TEXT,
    lines,
    choices: Array.from({ length: amount }, () => ({ label: ODD_TEXT, run: say })),
  });
  const actions = { save: say, fix: ask(1), restart: ask(12), undo: ask(0), recheck: () => new Promise(() => {}) };
  const steps = fc.array(fc.tuple(fc.array(keys, { maxLength: 4 }), size), { minLength: 3, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(troubled, odd, snapshot), steps, async (make, moves) => {
      const view = drive(make(), { actions });
      for (const [pressed, { width, height }] of moves) {
        view.press(...pressed);
        await replies();
        view.screen.resize({ width, height });
        expectToFill(view, width, height);
      }
    }),
    { seed: 7, numRuns: 60 },
  );
});

test.each([['1'], ['Enter'], ['?'], ['!'], ['4'], ['/']])(
  'the smallest terminals are filled exactly after %s',
  (key) => {
    for (const make of [troubled, odd]) {
      const view = drive(make());
      view.press(key);
      for (const width of [1, 2, 3, 5, 12]) {
        for (const height of [1, 2, 3, 4, 7]) {
          view.screen.resize({ width, height });
          expectToFill(view, width, height);
        }
      }
    }
  },
);

test('from 40x10 up, the selected server, its trouble and the way out are always in view', () => {
  const view = drive(troubled());
  for (const width of [40, 43, 44, 59, 75, 76, 80, 100, 139, 200]) {
    for (let height = 10; height <= 60; height++) {
      view.screen.resize({ width, height });
      expect(view.text()).toMatch(/✖ 3[^]*▸✖ agent-hub[^]*✖ one scope[^]*The local entry starts[^]*\? help {2}q quit$/);
    }
  }
});

test('wrapping loses nothing but spaces', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'bc', ' ', '語', '😀', 'e\u0301'), maxLength: 60 });
  fc.assert(
    fc.property(fc.array(text, { maxLength: 3 }), fc.integer({ min: 2, max: 30 }), (texts, width) => {
      const lines = wrap(
        texts.map((part) => ({ text: part, style: 'plain' })),
        width,
      ).map((row) => row.map((part) => part.text).join(''));
      expect(lines.join('').replaceAll(' ', '')).toBe(texts.join('').replaceAll(' ', ''));
      expect(lines.filter((line) => stringWidth(line) > width)).toEqual([]);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test('after each resize the terminal shows what a fresh start at that size would', async () => {
  const { resize, lines } = await open(troubled(), { columns: 200, rows: 60 });
  for (const [columns, rows] of [
    [80, 24],
    [40, 10],
    [1, 1],
    [60, 44],
    [200, 12],
    [120, 36],
  ]) {
    await resize(columns, rows);
    await expect.poll(lines).toEqual(drive(troubled(), { columns, rows }).lines());
  }
  for (let step = 0; step < 20; step++) void resize(50 + step * 3, 40 - step);
  await resize(120, 36);
  await expect.poll(lines).toEqual(drive(troubled()).lines());
});

test('a small pane has one table with tabs, and a tall narrow one a stack', () => {
  const small = drive(troubled(), { columns: 40, rows: 10 });
  small.press('Tab');
  expect(small.text()).toMatch(/1 Scopes \[2 Procs\] 3 Tools 4 Log[^]*agent-hub +✖ gone 4m +nothing/);
  expect(
    drive(troubled(), { columns: 50, rows: 40 })
      .text()
      .match(/^╭─ \d/gm),
  ).toHaveLength(4);
});

test('wide characters leave the borders in line', async () => {
  const servers = [server('日本語のとても長いサーバーの名前です'), server('cafe\u0301')];
  const shown = snapshot({ servers, events: [event(servers[0].name, '接続がリセットされました'.repeat(5))] });
  const { sees, cell, lines } = await open(shown, { columns: 80, rows: 24 });
  await sees('日本語');
  const boxed = (await lines()).flatMap((line, row) => (line.startsWith('│') ? [row] : []));
  expect(boxed.length).toBeGreaterThan(10);
  expect(new Set(boxed.map((row) => [35, 36, 79].map((column) => cell(column, row).getChars()).join('')))).toEqual(
    new Set(['│││']),
  );
});
