import { expect, test } from 'vitest';
import { crowded, event, finding, HOME, names, server, snapshot, tools, troubled } from '../support/snapshots.js';
import { drive, KEY, open } from './open.js';

const abc = (fields = {}) => snapshot({ servers: ['aa', 'bb', 'cc'].map((name) => server(name)), ...fields });
const order = (view) =>
  view
    .lines()
    .slice(3, 8)
    .flatMap((line) => /^│.. (\w\w) /.exec(line)?.[1] ?? []);

test('keys that arrive in one chunk each count, in order', async () => {
  const { type, sees } = await open(troubled());
  type(`jj${KEY.down}${KEY.up}k/know${KEY.enter}${KEY.enter}`);
  await sees(/╭─ knowledge ─/);
  type(`${KEY.esc}${KEY.esc}G\t\tz`);
  await sees(/\[3 Tools\][^]*▸ +tracker/);
  type('\x1b[Z');
  await sees('[2 Supervision]');
});

test('pasted text goes into the filter and is never taken for keys', async () => {
  const { type, sees } = await open(troubled());
  type('\x1b[200~q\x1b[201~/\x1b[200~mem\n\x1b[201~');
  await sees(/1 of 5 servers[^]*\/mem█/);
});

test('an unattended screen moves to a new error', () => {
  const view = drive(abc());
  view.push(abc({ findings: [finding('cc', 'disconnected')] }));
  expect([view.selected(), order(view)]).toEqual(['cc', ['cc', 'aa', 'bb']]);
});

test('rows keep their places while keys are in use, and the cursor keeps its server afterwards', () => {
  const view = drive(abc());
  view.press('j');
  const worse = abc({ findings: [finding('cc', 'disconnected')] });
  view.push({ ...worse, servers: [server('ab'), ...worse.servers] });
  expect([view.selected(), order(view)]).toEqual(['bb', ['aa', 'bb', 'cc', 'ab']]);
  view.clock.now += 10_000;
  view.screen.refresh();
  expect([view.selected(), order(view)]).toEqual(['bb', ['cc', 'aa', 'ab', 'bb']]);
});

test('when the selected server goes, its details close and its neighbour is selected', () => {
  const view = drive(abc());
  view.press('j', 'Enter');
  view.push(snapshot({ servers: [server('aa'), server('cc')] }));
  expect(view.selected()).toBe('cc');
});

test('the cursor stays in view through a long list', () => {
  const view = drive(crowded(200, 1), { columns: 80, rows: 24 });
  const position = () => /(\d+)\/200/.exec(view.text())[1];
  const after = (...keys) => {
    view.press(...keys);
    expect(view.text().match(/▸/g)).toHaveLength(3);
    return position();
  };
  expect([after('PgDn'), after('PgDn', 'j'), after('PgUp'), after('G'), after('j'), after('g', 'k')]).toEqual([
    '6',
    '12',
    '7',
    '200',
    '200',
    '1',
  ]);
});

test('the log scrolls, holds still as events arrive, and follows again at the top', () => {
  const events = names(60, 'happened').map((message) => event('aa', message));
  const view = drive(abc({ events }));
  const top = () => /happened_\d+|newest/.exec(view.text())[0];
  view.press('4', 'j', 'j');
  expect([top(), view.selected()]).toEqual(['happened_58', 'aa']);
  view.push(abc({ events: [...events.slice(1), event('bb', 'newest')] }));
  expect(top()).toBe('happened_58');
  view.press('G');
  expect(view.text()).toContain('happened_2 ');
  view.press('g');
  expect(top()).toBe('newest');
});

test('details scroll to the last of ten thousand tools', () => {
  const view = drive(snapshot({ servers: [server('big', { tools: tools({ offered: names(10_000) }) })] }));
  view.press('Enter', 'G');
  expect(view.text()).toContain('tool_10000');
  view.press('j', 'j', 'PgUp');
  expect(view.text()).not.toContain('tool_10000');
});

const mixed = snapshot({
  servers: [
    server('aa', { sharedWith: ['vscode'] }),
    server('bb', { client: 'codex' }),
    server('cc', { project: `${HOME}/web` }),
  ],
  events: [event('aa', 'of the first'), event('bb', 'of the second')],
});

test.each([
  ['BB', ['bb']],
  ['codex', ['bb']],
  ['web', ['cc']],
  ['claude api', ['aa']],
  ['zz', []],
])('the filter %s matches name, client or project', (filter, shown) => {
  const view = drive(mixed);
  view.press('/', ...Array.from(filter, (key) => (key === ' ' ? 'Space' : key)), 'Enter');
  expect(order(view)).toEqual(shown);
  expect(view.text().includes('of the second')).toBe(shown.includes('bb'));
  view.press('Esc');
  expect(order(view)).toHaveLength(3);
});

test('letters typed into the filter are not commands', () => {
  const view = drive(mixed);
  expect(view.press('/', 'q', 'j', 'x', 'Backspace')).toBeUndefined();
  expect(view.text()).toMatch(/No server matches[^]*\/qj█/);
  expect(view.press('Ctrl-C')).toBe('quit');
});

test('one key goes through the clients, counting those that share an entry', () => {
  const view = drive(mixed);
  const next = () => (view.press('a'), order(view).join());
  expect([next(), next(), next(), next()]).toEqual(['aa,cc', 'aa', 'bb', 'aa,cc,bb']);
});

test('Esc takes off one layer at a time', () => {
  const view = drive(mixed);
  view.press('z', '/', 'a', 'a', 'Enter', '?');
  const layers = () => ['─ Help', '/aa', '[1 Scopes]'].filter((sign) => view.text().includes(sign));
  const back = () => (view.press('Esc'), layers());
  expect([layers(), back(), back(), back()]).toEqual([['─ Help', '/aa'], ['/aa', '[1 Scopes]'], ['[1 Scopes]'], []]);
});
