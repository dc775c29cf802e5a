import { expect, test } from 'vitest';
import { crowded, event, finding, HOME, names, server, snapshot, tools, troubled } from '../support/snapshots.js';
import { drive, KEY, open } from './open.js';

const abc = (fields = {}) => snapshot({ servers: ['aa', 'bb', 'cc'].map((name) => server(name)), ...fields });
const order = (view) =>
  view
    .text()
    .split('╰')[0]
    .split('\n')
    .flatMap((line) => /^│.. (\w\w) /.exec(line)?.[1] ?? []);

test('keys that arrive in one chunk each count, in order', async () => {
  const { type, sees } = await open(troubled());
  type(`jj${KEY.down}${KEY.up}k/know${KEY.enter}${KEY.enter}`);
  await sees(/╭─ knowledge ─/);
  type(`${KEY.esc}${KEY.esc}G\t\tz`);
  await sees(/\[3 Tools\][^]*▸✔ memory/);
  type('\x1b[Z');
  await sees('[2 Supervision]');
});

test('pasted text goes into the filter and is never taken for keys', async () => {
  const { type, sees } = await open(troubled());
  type('\x1b[200~q\x1b[201~/\x1b[200~mem\n\x1b[201~');
  await sees(/1 of 5 servers[^]*\/mem█/);
});

test('an unattended screen moves to a new error', async () => {
  const view = await drive(abc());
  await view.push(abc({ findings: [finding('cc', 'disconnected')] }));
  expect([view.selected(), order(view)]).toEqual(['cc', ['cc', 'aa', 'bb']]);
});

test('rows keep their places while keys are in use, and the cursor keeps its server afterwards', async () => {
  const view = await drive(abc());
  await view.press('j');
  const worse = abc({ findings: [finding('cc', 'disconnected')] });
  await view.push({ ...worse, servers: [server('ab'), ...worse.servers] });
  expect([view.selected(), order(view)]).toEqual(['bb', ['aa', 'bb', 'cc', 'ab']]);
  await view.wait(10_000);
  expect([view.selected(), order(view)]).toEqual(['bb', ['cc', 'aa', 'ab', 'bb']]);
});

test('when the selected server goes, its details close and its neighbour is selected', async () => {
  const view = await drive(abc());
  await view.press('j', 'Enter');
  await view.push(snapshot({ servers: [server('aa'), server('cc')] }));
  expect(view.selected()).toBe('cc');
});

test('the cursor stays in view through a long list', async () => {
  const view = await drive(crowded(200, 1), { columns: 80, rows: 24 });
  const position = () => /(\d+)\/200/.exec(view.text())[1];
  const after = async (...keys) => {
    await view.press(...keys);
    expect(view.text().match(/▸/g)).toHaveLength(1);
    return position();
  };
  expect([
    await after('PgDn'),
    await after('PgDn', 'j'),
    await after('PgUp'),
    await after('G'),
    await after('j'),
    await after('g', 'k'),
  ]).toEqual(['17', '34', '18', '200', '200', '1']);
});

test('the log scrolls, holds still as events arrive, and follows again at the top', async () => {
  const events = names(60, 'happened').map((message) => event('aa', message, { kind: message }));
  const view = await drive(abc({ events }));
  const top = () => /happened_\d+|newest/.exec(view.text())[0];
  await view.press('4', 'j', 'j');
  expect([top(), view.selected()]).toEqual(['happened_58', 'aa']);
  await view.push(abc({ events: [...events.slice(1), event('bb', 'newest', { kind: 'newest' })] }));
  expect(top()).toBe('happened_58');
  await view.press('G');
  expect(view.text()).toContain('happened_1 ');
  await view.press('g');
  expect(top()).toBe('newest');
});

test('details scroll to the last of ten thousand tools', async () => {
  const view = await drive(snapshot({ servers: [server('big', { tools: tools({ offered: names(10_000) }) })] }));
  await view.press('Enter', 'G');
  expect(view.text()).toContain('tool_10000');
  await view.press('j', 'j', 'PgUp');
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
])('the filter %s matches name, client or project', async (filter, shown) => {
  const view = await drive(mixed);
  await view.press('/', ...Array.from(filter, (key) => (key === ' ' ? 'Space' : key)), 'Enter');
  expect(order(view)).toEqual(shown);
  expect(view.text().includes('of the second')).toBe(shown.includes('bb'));
  await view.press('Esc');
  expect(order(view)).toHaveLength(3);
});

test('letters typed into the filter are not commands', async () => {
  const view = await drive(mixed);
  await view.press('/', 'q', 'j', 'x', 'Backspace');
  expect(view.text()).toMatch(/No server matches[^]*\/qj█/);
});

test('one key goes through the clients, counting those that share an entry', async () => {
  const view = await drive(mixed);
  const next = async () => (await view.press('a'), order(view).join());
  expect([await next(), await next(), await next(), await next()]).toEqual(['aa,cc', 'aa', 'bb', 'aa,cc,bb']);
});

test('Esc takes off one layer at a time', async () => {
  const view = await drive(mixed);
  await view.press('z', '/', 'a', 'a', 'Enter', '?');
  const layers = () => ['─ Help', '/aa', '[1 Scopes]'].filter((sign) => view.text().includes(sign));
  const back = async () => (await view.press('Esc'), layers());
  expect([layers(), await back(), await back(), await back()]).toEqual([
    ['─ Help', '/aa'],
    ['/aa', '[1 Scopes]'],
    ['[1 Scopes]'],
    [],
  ]);
});

test('scrolling a page whose lines wrap passes every word, in order', async () => {
  const words = names(90, 'word');
  const findings = [0, 30, 60].map((from) =>
    finding('aa', 'orphan', { message: words.slice(from, from + 30).join(' ') }),
  );
  const view = await drive(abc({ findings }), { columns: 40, rows: 8 });
  await view.press('!');
  const seen = new Set();
  for (let page = 0; page < 8; page++) {
    for (const word of view.text().match(/word_\d+/g) ?? []) seen.add(word);
    await view.press('PgDn');
  }
  expect([...seen]).toEqual(words);
});
