import { expect, test } from 'vitest';
import { RULE_NAMES, RULES } from '../../src/model/rules.js';
import { GLYPHS } from '../../src/model/verdict.js';
import { summarise } from '../../src/ui/state/summary.js';
import {
  connection,
  event,
  finding,
  names,
  server,
  snapshot,
  thirteen,
  tools,
  troubled,
} from '../support/snapshots.js';
import { drive } from './open.js';

const SMALL = { columns: 80, rows: 24 };
const rowOf = (view, name) => view.lines().find((line) => new RegExp(`^│.. ${name} `).test(line));

test('13 servers show at 80x24, each with its mark, state, supervisor, tools and problem', async () => {
  const view = await drive(thirteen(), SMALL);
  expect(view.lines().filter((line) => /^│.[✖▲✔?] /.test(line))).toHaveLength(13);
  expect(rowOf(view, 'agent-hub')).toMatch(/✖ agent-hub +✖ gone 4m +none +24\/24 +wrong entry wins \+1/);
  expect(rowOf(view, 'browser')).toMatch(/✖ browser +↻ restarting +mcptether +3\/3 +crash loop: out of memory/);
  expect(rowOf(view, 'memory')).toMatch(/✔ memory +● up 2h +mcptether +9\/9 +│/);
  expect(rowOf(view, 'tracker')).toMatch(/\? tracker +● reachable +remote +\? +unverified: Call a tool/);
});

test('13 servers of three clients show at 80x24 under a broken file, worst first whatever their client', async () => {
  const servers = names(13, 's').map((name, at) =>
    server(name, { client: ['claude-code', 'codex', 'cursor'][at % 3] }),
  );
  const broken = finding(null, 'config-unreadable', { message: 'A long message. '.repeat(12) });
  const view = await drive(
    snapshot({ servers, findings: [broken, finding('s_5', 'orphan'), finding('s_9', 'orphan')] }),
    SMALL,
  );
  const rows = view.lines().filter((line) => /^│.. s_/.test(line));
  expect(rows).toHaveLength(13);
  expect(rows.slice(0, 2).join('\n')).toMatch(/s_5 +Codex.*\n.*s_9 +Cursor/);
});

test.each(['0', '1', '2', '3'])('at 60x15 a crash-looping server looks broken in tab %s', async (tab) => {
  const view = await drive(thirteen(), { columns: 60, rows: 15 });
  await view.press(tab);
  expect(rowOf(view, 'browser')).toMatch(/^│ ✖ browser/);
});

test('every rule marks its row, in the overview and in exactly one of the four panes', async () => {
  const shown = snapshot({
    servers: RULE_NAMES.map((rule, at) => server(`s${at}`)),
    findings: RULE_NAMES.map((rule, at) => finding(`s${at}`, rule)),
  });
  const view = await drive(shown, { columns: 100, rows: 2 * RULE_NAMES.length + 14 });
  const marks = () =>
    RULE_NAMES.map((rule, at) => view.text().split(`${GLYPHS[RULES[rule].severity]} s${at} `).length - 1);
  expect([view.text().includes('Overview'), new Set(marks())]).toEqual([false, new Set([1])]);
  await view.press('o');
  expect([view.text().includes('Overview'), new Set(marks())]).toEqual([true, new Set([1])]);
});

test.each([
  ['running with its tools listed', {}, [], 'pass', ''],
  ['not probed', { tools: null, probe: { state: 'skipped', needsConsent: true } }, [], 'unknown', 'not probed'],
  ['in a bad state that raised no finding', { state: 'restarting' }, [], 'warning', 'restarting'],
  ['idle', { state: 'idle', instances: [] }, [], undefined, ''],
  ['of unknown state', { state: 'unknown', instances: [] }, [], 'unknown', ''],
  ['reachable, with no agent', { state: 'reachable', instances: [] }, [], undefined, 'no agent uses it'],
  [
    'unverified, with a note',
    { connections: [connection({ state: 'unverified' })] },
    [finding('a', 'unsupervised')],
    'unknown',
    'unverified',
  ],
  [
    'broken, with its rule turned off',
    { connections: [connection({ state: 'broken' })] },
    [],
    'error',
    'connection broken',
  ],
  [
    'about to be mended',
    { connections: [connection({ state: 'broken', mends: true })] },
    [],
    'warning',
    'connection broken for now',
  ],
  ['with a note', {}, [finding('a', 'unsupervised')], 'info', 'no supervisor'],
  [
    'with stripped tools',
    {},
    [finding('a', 'tool-not-whitelisted', { tools: names(17) })],
    'error',
    '17 tools not whitelisted',
  ],
])('a server that is %s', (_, fields, findings, mark, problem) => {
  expect(summarise(server('a', fields), findings)).toEqual({ mark, problem });
});

test('the four panes show while they hold every server, and o switches either way', async () => {
  const view = await drive(troubled(), SMALL);
  const layout = () =>
    view.text().includes('[0 Overview]') ? 'overview' : /╭─ 1 Scopes[^]*╭─ 3 Tools/.test(view.text()) && 'panes';
  const seen = [layout()];
  for (const step of [
    () => view.press('o'),
    () => view.press('o'),
    () => view.push(thirteen()),
    () => view.press('o'),
    () => view.press('Esc'),
    () => view.resize(120, 40),
  ]) {
    await step();
    seen.push(layout());
  }
  expect(seen).toEqual(['panes', 'overview', 'panes', 'overview', 'panes', 'overview', 'panes']);
});

test('a filter does not change the layout as it is typed', async () => {
  const view = await drive(thirteen(), SMALL);
  await view.press('/', 'm', 'e', 'm');
  expect(view.text()).toMatch(/\[0 Overview\][^]*▸✔ memory/);
});

test('room that the overview does not need shows the latest events, in full', async () => {
  const view = await drive(troubled(), SMALL);
  await view.press('o');
  expect(view.text()).toMatch(/Latest events[^]*knowledge +▲ ×3 connection reset, back in 0.4s/);
});

test('the four panes share height by what they have to show', async () => {
  const servers = [server('a', { tools: tools({ offered: [] }) })];
  const view = await drive(snapshot({ servers }));
  const topRows = () => view.lines().findIndex((line) => line.includes('3 Tools')) - 1;
  const quiet = topRows();
  await view.push(snapshot({ servers, events: names(40).map((kind) => event('a', kind, { kind })) }));
  expect([quiet, topRows()]).toEqual([15, 9]);
});
