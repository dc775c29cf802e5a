import { expect, test } from 'vitest';
import { finding, HOME, names, registration, server, snapshot, troubled } from '../support/snapshots.js';
import { drive } from './open.js';

const BROKEN_FILE = finding(null, 'config-unreadable', {
  message: '.mcp.json:12:5 trailing comma.',
  fix: 'Remove the comma.',
});

test('the four panes show the worst server first, with its steps, finding and fix', async () => {
  const text = (await drive(troubled(), { columns: 104 })).text();
  expect(text).toMatch(/~\/code\/api +1 agent +5 servers +✖ 3 errors +▲ 1 warning +\? 1 unverified +14:02/);
  expect(text).toMatch(/1 Scopes.*2 Supervision[^]*3 Tools.*4 Transport log/);
  expect(text).toMatch(/▸✖ agent-hub +○ wrapped +· +● direct .*▸✖ agent-hub +✖ gone 4m +none/);
  expect(text).toMatch(/knowledge +● up 2h +mcptether +3 +61M +1%/);
  expect(text).toMatch(/▸ +agent-hub +24\/24 +\? +probed 4m ago/);
  expect(text).toMatch(/✖ knowledge +96\/113 +\? +17 stripped/);
  expect(text).toMatch(/13:58:10 agent-hub ✖ gone.*\n.*13:41:10 knowledge ▲ ×3 connection reset/);
  expect(text).toMatch(/agent-hub +✔ registered +✖ one scope +– whitelist none +✖ supervised +\? transport +\+1 more/);
  expect(text).toMatch(/✖ The local entry starts Python directly[^]*→ Remove the local entry/);
});

test('the selection is shared, and a server with nothing wrong gets a verdict', async () => {
  const { press, text } = await drive(troubled());
  await press('j', 'j', 'j', 'j');
  expect(text().match(/▸ +memory/g)).toHaveLength(3);
  expect(text()).toContain('Running under mcptether; it offers 9 tools.');
});

test('details give every fact with its source and age', async () => {
  const { press, text } = await drive(troubled(), { columns: 100, rows: 80 });
  await press('Enter');
  expect(text()).toMatch(/supervisor-bypassed[^]*disconnected/);
  expect(text()).toMatch(/local +● wins +│ user +○ shadowed\s+│\n.*~\/.claude.json:48 +│ ~\/.claude.json:12/);
  expect(text()).toMatch(/Stderr +of a probe, 4m ago.*\n.*hub listening on stdio/);
  expect(text()).toContain('24 listed by a probe, 4m ago');
  expect(text()).toContain('gone, agent 4121 still running  process, 4m ago');
  expect(text()).not.toContain('connection reset');

  await press('Tab');
  expect(text()).toMatch(/17 stripped by launcher.py#ESSENTIAL_TOOLS.*\n.*graph_1 [^]*graph_17/);
  expect(text()).toMatch(/4200 mcptether wrap.*\n│ +├ 4207 uv run.*\n│ +│ └ 4211 python3.*\n│ +└ 4208 sh/);
  expect(text()).toMatch(/212 calls · 2 failed · 1 in flight · median 38ms/);
  expect(text()).toMatch(/reviewer gets 1 tool.*\n.*mcp__kb__\* matches nothing/);
  expect(text()).toMatch(/of live instance 4200.*\n.*ConnectionResetError/);
});

test('scope columns are those in use, and an ignored entry shows beside a real one of its scope', async () => {
  const registrations = [
    registration({ state: 'ignored' }),
    registration(),
    registration({ scope: 'plugin', state: 'shadowed' }),
  ];
  const shown = snapshot({ servers: [server('files', { registrations })] });
  expect((await drive(shown)).text()).toMatch(/server +plugin +user +│.*\n.*files +○ wrapped +● wrapped ⊘ ignored/);
  const small = await drive(shown, { columns: 30, rows: 10 });
  await small.press('1');
  expect(small.text()).toMatch(/files +○ +● ⊘/);
});

test('client and project show only when there are several, with servers grouped by client', async () => {
  expect((await drive(snapshot({ servers: [server('a'), server('b')] }))).text()).not.toMatch(
    /server +project +user|│ Claude Code/,
  );
  const servers = [
    server('a'),
    server('b', { client: 'codex', project: `${HOME}/web` }),
    server('c'),
    server('d', { client: 'codex' }),
  ];
  const view = await drive(snapshot({ servers, findings: [finding('d', 'orphan')] }));
  const rows = view.lines().slice(3, 9);
  expect(rows.map((row) => row.slice(1, 16).replace(/\s+/g, ' ').trim())).toEqual([
    'Codex',
    '▸ d api',
    'b web',
    'Claude Code',
    'a api',
    'c api',
  ]);
});

test('a client is still named when its heading has scrolled away', async () => {
  const servers = [server('first'), ...names(30).map((name) => server(name, { client: 'codex' }))];
  const view = await drive(snapshot({ servers }), { columns: 80, rows: 24 });
  await view.press('1', 'G');
  expect(view.lines()[2]).toMatch(/^│ +Codex +user/);
});

test('a running check shows in the header and on its row', async () => {
  const servers = [server('a', { probe: { state: 'running', stderr: [] } }), server('b')];
  expect((await drive(snapshot({ servers }))).text()).toMatch(/◐ checking 1[^]*▸ +a .*◐ checking…/);
});

test.each([80, 120, 200])(
  'at %i columns the Tools pane says what is not probed, and which key allows it',
  async (columns) => {
    const probe = { state: 'skipped', needsConsent: true, stderr: [] };
    const shown = snapshot({ servers: [server('a', { tools: null, probe }), server('b')] });
    expect((await drive(shown, { columns, actions: { allowProbes() {} } })).text()).toMatch(
      /│ (1 n|N)ot probed.* p.* allows/,
    );
    expect((await drive(shown, { columns })).text()).not.toContain('allows');
  },
);

test.each([
  [120, 36],
  [80, 24],
  [40, 10],
])('a broken file shows beside the servers at %ix%i', async (columns, rows) => {
  const view = await drive(snapshot({ servers: [server('a')], findings: [BROKEN_FILE] }), { columns, rows });
  expect(view.lines()[1]).toContain('✖ .mcp.json:12:5 trailing comma.');
  await view.press('!');
  expect(view.text()).toMatch(/config-unreadable[^]*→ Remove the comma./);
});

test('with no servers it gives the reason, offers the demo and says where it looked', async () => {
  const text = (await drive(snapshot({ findings: [BROKEN_FILE] }))).text();
  expect(text).toMatch(/No MCP servers found[^]*trailing comma[^]*mcptether demo/);
  expect(text).toMatch(/Claude Code +● ~\/.claude.json +found.*\n.*· .mcp.json.*\n.*Cursor +· ~\/.cursor\/mcp.json/);
});

test('a saved snapshot is named, and its ages count up to when it was taken', async () => {
  const view = await drive(troubled(), { saved: `${HOME}/old.json`, now: () => Date.UTC(2030, 0) });
  expect(view.lines()[0]).toMatch(/saved +~\/old.json.*taken Mar 9 14:02/);
  expect(view.text()).toContain('gone 4m');
});

test('an agent is named by its label, and by its pid only in a snapshot that has none', async () => {
  const old = snapshot({ servers: [server('hub')] });
  const view = await drive({ ...old, agents: [{ ...old.agents[0], label: 'api (work:2)' }] });
  await view.press('Enter');
  expect(view.text()).toMatch(/agents +Claude Code: api \(work:2\)[^]*up 2h · Claude Code: api \(work:2\)/);
  expect(view.text()).not.toContain('4121');
  await view.push(old);
  expect(view.text()).toContain('Claude Code: pid 4121');
});
