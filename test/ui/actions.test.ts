import { expect, test, vi } from 'vitest';
import { names, snapshot, troubled } from '../support/snapshots.js';
import { drive, open } from './open.js';

const notice = (text, tone = 'good') => ({ kind: 'notice', text, tone });
const line = (text, tone = 'plain') => ({ text, tone });
const choice = (label, reply = notice(`Did ${label}`)) => ({ label, run: vi.fn(async () => reply) });
const question = (choices, lines = [line('- old', 'removed')]) => ({
  kind: 'question',
  title: 'Sure?',
  lines,
  choices,
});

/** An action that replies when the test says so. */
function slow() {
  const action = vi.fn(() => new Promise((resolve) => (action.reply = resolve)));
  return action;
}

test.each([
  ['c', 'recheck', ['id:knowledge']],
  ['r', 'restart', ['id:knowledge']],
  ['d', 'drill', ['id:knowledge']],
  ['f', 'fix', ['id:knowledge']],
  ['p', 'allowProbes', ['id:knowledge']],
  ['P', 'allowProbes', []],
  ['C', 'recheckAll', []],
  ['s', 'save', []],
  ['u', 'undo', []],
  ['w', 'protect', []],
])('%s runs %s', async (key, name, args) => {
  const action = vi.fn(async () => notice('All done'));
  const { type, sees } = await open(troubled(), { columns: 60, rows: 15, actions: { [name]: action } });
  type(`j${key}`);
  await sees('✔ All done');
  expect(action.mock.calls).toEqual([args]);
});

test('a slow action shows as under way, blocks no key and is not started twice', async () => {
  const recheck = slow();
  const view = await drive(troubled(), { actions: { recheck } });
  await view.press('c', 'c', 'j');
  expect([view.selected(), recheck.mock.calls.length]).toEqual(['knowledge', 1]);
  expect(view.text()).toContain('◐ Re-checking agent-hub…');
  recheck.reply(notice('24 tools'));
  await view.settle();
  expect(view.text()).toContain('24 tools');
  expect(view.text()).not.toContain('Re-checking');
});

test.each([
  ['rejects', () => Promise.reject(new Error('ENOSPC'))],
  [
    'throws',
    () => {
      throw new Error('ENOSPC');
    },
  ],
])('an action that %s gives an error notice', async (_, save) => {
  const view = await drive(troubled(), { actions: { save } });
  await view.press('s');
  expect(view.text()).toContain('✖ Saving a snapshot failed: ENOSPC');
});

test('a long path can be read whole in a small pane, and outlives a key that was on its way', async () => {
  const path = `/home/dev/${'deep/'.repeat(16)}mcptether-2026-03-09T14-02-10.json`;
  const view = await drive(troubled(), {
    columns: 40,
    rows: 10,
    actions: { save: async () => notice(`Saved ${path}`) },
  });
  await view.press('s');
  await view.press('j');
  expect(view.text().replace(/\s/g, '')).toContain(path);
  await view.wait(3000);
  await view.press('j');
  expect(view.text()).not.toContain('Saved');
});

test('an absent action has no key, hint or help', async () => {
  const view = await drive(troubled(), { actions: { save: slow() } });
  const before = view.text();
  await view.press('r', 'f', 'c', 'u', 'd');
  expect(view.text()).toBe(before);
  expect(view.lines().at(-1)).toMatch(/^ s snapshot {2}⏎ details/);
  await view.press('?');
  expect(view.text()).toContain('Save a snapshot');
  expect(view.text()).not.toMatch(/Restart the|repair/);
});

test('an action on a server needs one', async () => {
  const fix = slow();
  const view = await drive(snapshot(), { actions: { fix } });
  await view.press('f');
  expect(view.text()).toContain('No server is selected.');
  expect(fix).not.toHaveBeenCalled();
});

async function asked(reply, options = {}) {
  const view = await drive(troubled(), { columns: 80, rows: 24, actions: { fix: async () => reply }, ...options });
  await view.press('f');
  return view;
}

test('a report scrolls and closes', async () => {
  const view = await asked({ kind: 'report', title: 'Drill', lines: names(100, 'line').map((text) => line(text)) });
  expect(view.text()).not.toContain('line_100');
  await view.press('G');
  expect(view.text()).toContain('line_100');
  await view.press('Enter');
  expect(view.text()).toContain('1 Scopes');
});

test.each([
  ['y', 1],
  ['n', 0],
  ['Esc', 0],
])('%s answers a question with one choice', async (key, runs) => {
  const apply = choice('Apply');
  const view = await asked(
    question(
      [apply],
      names(100, '+ line').map((text) => line(text, 'added')),
    ),
    { columns: 40, rows: 10 },
  );
  await view.press('G');
  expect(view.text()).toMatch(/\+ line_100\n y {2}Apply/);
  await view.press(key);
  expect(apply.run).toHaveBeenCalledTimes(runs);
  expect(view.text()).not.toContain('Sure?');
  expect(view.text().includes('Did Apply')).toBe(runs === 1);
});

test('one of several choices is marked by number or Tab, stays in view, and runs on y', async () => {
  const choices = names(12, 'instance').map((label) => choice(label));
  const view = await asked(question(choices), { columns: 40, rows: 10 });
  await view.press('9', 'Tab', 'Tab');
  expect(view.text()).toMatch(/▸ +instance_11/);
  await view.press('2', 'y');
  expect(choices.filter(({ run }) => run.mock.calls.length > 0)).toEqual([choices[1]]);
});

test.each([
  ['a pane digit', ['2'], 2],
  ['Enter', ['Tab', 'Enter'], 2],
  ['a filter being begun', ['/', 'p', 'y'], 1],
])('a late question is not answered by %s', async (_, keys, amount) => {
  const choices = names(amount).map((label) => choice(label));
  const view = await asked(question(choices));
  await view.press(...keys);
  expect(view.text()).toContain('Sure?');
  for (const { run } of choices) expect(run).not.toHaveBeenCalled();
});

test('a question waits while a filter is typed, and a y typed ahead answers nothing', async () => {
  const [fix, apply] = [slow(), choice('Apply')];
  const view = await drive(troubled(), { actions: { fix } });
  await view.press('f', 'y', '/');
  fix.reply(question([apply]));
  await view.settle();
  await view.press('y');
  expect(view.text()).not.toContain('Sure?');
  await view.press('Enter', 'y');
  expect(view.text()).toContain('Sure?');
  expect(apply.run).not.toHaveBeenCalled();
  await view.wait(1000);
  await view.press('y');
  expect(apply.run).toHaveBeenCalledOnce();
});

test('a y that is held down does not answer the next question too', async () => {
  const second = choice('End the process');
  const view = await asked(question([choice('Apply', question([second]))]));
  for (let repeat = 0; repeat < 5; repeat++) {
    await view.press('y');
    await view.wait(500);
  }
  expect(view.text()).toContain('End the process');
  expect(second.run).not.toHaveBeenCalled();
});

test.each([
  [false, 1],
  [true, 0],
])('y alone runs the first of several choices, unless it loses work (dangerous: %s)', async (dangerous, runs) => {
  const first = { ...choice('Apply'), dangerous };
  const view = await asked(question([first, choice('Other')]));
  await view.press('y');
  expect(first.run).toHaveBeenCalledTimes(runs);
});
