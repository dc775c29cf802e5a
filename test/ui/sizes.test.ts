import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { KEYS } from '../../src/ui/keys.js';
import { event, finding, instance, registration, server, snapshot, tools, troubled } from '../support/snapshots.js';
import { drive, open } from './open.js';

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

function expectToFill(view, width, height) {
  // oxlint-disable-next-line no-control-regex -- none may reach the terminal
  const faulty = (line) => stringWidth(line) > width || /[\x00-\x1f]|NaN|undefined|ERROR/.test(line);
  expect(view.lines()).toHaveLength(height);
  expect(view.lines().filter(faulty)).toEqual([]);
}

test('any keys at any size fill the terminal exactly, whatever the snapshot holds', async () => {
  const keys = fc.constantFrom(
    ...KEYS.flatMap((binding) => binding.keys).filter((key) => !['q', 'Ctrl-C', 'Ctrl-L', 'Ctrl-Z'].includes(key)),
    '語',
  );
  const size = fc.record({ width: fc.integer({ min: 1, max: 140 }), height: fc.integer({ min: 1, max: 45 }) });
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
      const view = await drive(make(), { actions });
      for (const [pressed, { width, height }] of moves) {
        await view.press(...pressed);
        await view.resize(width, height);
        expectToFill(view, width, height);
      }
      view.close();
    }),
    { seed: 7, numRuns: 15 },
  );
});

test.each([['1'], ['Enter'], ['?'], ['!'], ['4'], ['/']])(
  'the smallest terminals are filled exactly after %s',
  async (key) => {
    for (const make of [troubled, odd]) {
      const view = await drive(make(), { columns: 20, rows: 8 });
      await view.press(key);
      for (const width of [1, 3, 12]) {
        for (const height of [1, 2, 3, 7]) {
          await view.resize(width, height);
          expectToFill(view, width, height);
        }
      }
    }
  },
);

test('from 40x10 up, the selected server, its trouble and the way out are always in view', async () => {
  const view = await drive(troubled());
  for (const width of [40, 44, 75, 76, 140]) {
    for (const height of [10, 13, 18, 22, 24, 41]) {
      await view.resize(width, height);
      expect(view.text()).toMatch(/✖ 3[^]*▸✖ agent-hub[^]*✖ one scope[^]*The local entry starts[^]*\? help {2}q quit$/);
    }
  }
});

test('after each resize the terminal shows what a fresh start at that size would', async () => {
  const { resize, lines } = await open(troubled(), { columns: 200, rows: 60 });
  const expectFresh = async (columns, rows) => {
    const fresh = await open(troubled(), { columns, rows });
    await expect.poll(async () => (await lines()).join('\n') === (await fresh.text())).toBe(true);
  };
  for (const [columns, rows] of [
    [80, 24],
    [40, 10],
    [1, 1],
    [60, 44],
    [200, 12],
    [120, 36],
  ]) {
    await resize(columns, rows);
    await expectFresh(columns, rows);
  }
  for (let step = 0; step < 8; step++) void resize(50 + step * 9, 40 - 2 * step);
  await resize(120, 36);
  await expectFresh(120, 36);
});

test('a small terminal has one table with tabs, and a tall narrow one a stack', async () => {
  const view = await drive(troubled(), { columns: 40, rows: 10 });
  await view.press('Tab', 'Tab');
  expect(view.text()).toMatch(/0 1 \[2 Supervision\] 3 4[^]*agent-hub +✖ gone 4m +none/);
  await view.resize(50, 44);
  expect(view.text().match(/^╭─ \d/gm)).toHaveLength(4);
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

test('a line that the terminal draws wider than Ink measures it does not shift the others', async () => {
  // The emulator gives each of the three a cell and joins nothing.
  const family = '👩‍👩‍👧'.repeat(6);
  const { sees, type, lines } = await open(snapshot({ servers: [server(family), server('b'), server('c')] }), {
    columns: 80,
    rows: 24,
  });
  await sees('q quit');
  type('j');
  await sees(/▸ +c /);
  const shown = await lines();
  expect([shown[0], shown[23]]).toEqual([expect.stringContaining('mcptether'), expect.stringContaining('q quit')]);
});
