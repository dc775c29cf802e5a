// Servers that answer a probe, and that a client still refuses, waits too little for, or lists only once.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { remoteServer } from '../real/truth/remote-server.js';
import { startAgent } from '../support/agent.js';
import { ROOT, scratch } from '../support/scratch.js';
import { check, direct, offerTools, register, watching, wrapped } from '../support/set-up.js';

const behaving = (box, ...behaviour) => ({
  command: process.execPath,
  args: [join(ROOT, 'test/real/truth/stdio-server.mjs'), box.base, ...behaviour],
});

const configure = {
  'claude-code': (box, hub) => register(box, { user: { hub } }),
  codex: (box, hub) => box.write('~/.codex/config.toml', stringify({ mcp_servers: { hub } })),
  'gemini-cli': (box, hub) => {
    box.write('~/.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
    box.write('~/.gemini/settings.json', { mcpServers: { hub } });
  },
  opencode: (box, { command, args, ...rest }) =>
    box.write('~/.config/opencode/opencode.json', {
      mcp: { hub: { type: 'local', command: [command, ...args], ...rest } },
    }),
  cursor: (box, hub) => box.write('~/.cursor/mcp.json', { mcpServers: { hub } }),
};

/** By client: how many tools reach its model, and its errors and warnings. */
const outcomes = ({ servers, findings }) =>
  Object.fromEntries(
    servers.map(({ id, client, tools }) => [
      client,
      [
        tools.offered.length - tools.hidden.length,
        ...findings
          .filter((one) => one.serverId === id && one.severity !== 'info')
          .map((one) => `${one.severity} ${one.rule}`),
      ].join(' '),
    ]),
  );

const REFUSED = '0 error server-refused';
const REQUIRED_NULL = JSON.stringify({ name: 'extra', inputSchema: { type: 'object', required: null } });

test.each([
  [['version', '1.0'], [REFUSED, '1', REFUSED, REFUSED, '1 warning server-refused'], 'protocol version "1.0"'],
  [['no-capabilities'], [REFUSED, '1', REFUSED, REFUSED, '1 warning server-refused'], 'the tools capability'],
  [
    ['odd-tool', REQUIRED_NULL],
    ['2', '2', REFUSED, REFUSED, '2 warning server-refused'],
    'extra, is malformed: inputSchema/required',
  ],
  [['two-pages'], ['2', '2', '1 warning tool-invalid', '2', '2'], 'only the first page'],
])('each client is judged by its own rules: %s', async (behaviour, expected, words) => {
  const box = scratch();
  for (const write of Object.values(configure)) write(box, behaving(box, ...behaviour));
  const found = await check(box);
  expect(outcomes(found)).toEqual(Object.fromEntries(Object.keys(configure).map((id, at) => [id, expected[at]])));
  expect(found.findings[0].message).toContain(words);
});

test('Gemini CLI keeps the first page of a list whose second fails', async () => {
  const box = scratch();
  configure['gemini-cli'](box, behaving(box, 'fail-page-2'));
  const found = await check(box);
  expect(found.server('hub').tools).toMatchObject({ offered: ['work'], hidden: [] });
  expect(found.finding('tool-invalid').message).toContain('lacks those on the later pages');
});

test('a refusal is remembered for the status line, which starts nothing', async () => {
  const box = scratch();
  configure['claude-code'](box, behaving(box, 'version', '1.0'));
  await check(box);
  expect((await check(box, ['--no-probe'])).troubles).toEqual(['error server-refused hub']);
});

describe('a start that is slower than the limit is an error, until the advice is followed', () => {
  const inEntry = (client, key) => (box, entry, value) => configure[client](box, { ...entry, [key]: value });
  function inSettings(box, entry, value) {
    configure['claude-code'](box, entry);
    box.write('~/.claude/settings.json', { env: { MCP_TIMEOUT: String(value) } });
  }

  test.each([
    ['Claude Code', inSettings, 200, /"MCP_TIMEOUT": "(\d+)"/],
    ['Codex', inEntry('codex', 'startup_timeout_sec'), 0.2, /startup_timeout_sec = (\d+)/],
    ['Gemini CLI', inEntry('gemini-cli', 'timeout'), 60, /"timeout": (\d+) in its entry, which is in milliseconds/],
    ['OpenCode', inEntry('opencode', 'timeout'), 200, /"timeout": (\d+)/],
  ])('%s', async (title, limit, tooShort, advice) => {
    const box = scratch();
    const entry = behaving(box, 'start-slowly', '300');
    limit(box, entry, tooShort);
    const { message, fix, severity } = (await check(box)).finding('server-refused');
    expect(`${severity} ${message}`).toMatch(new RegExp(`^error ${title} takes none .* the limit is \\d+ ms`));
    limit(box, entry, Number(advice.exec(fix)[1]));
    expect((await check(box)).troubles).toEqual([]);
  });

  test('an agent that did connect in time outweighs our own copy', async () => {
    const box = scratch();
    const entry = behaving(box, 'start-slowly', '300');
    inSettings(box, entry, 200);
    await check(box);
    await startAgent(box).connect('hub', entry);
    expect((await check(box)).troubles).toEqual([]);
  });
});

test('a slow server misses the first turn of claude -p, until the advice is followed', async () => {
  const box = scratch();
  configure['claude-code'](box, behaving(box, 'start-slowly', '300'));
  const waiting = (ms) => box.write('~/.claude/settings.json', { env: { CLAUDE_CODE_MCP_STARTUP_WAIT_MS: ms } });
  waiting('200');
  const { fix } = (await check(box)).finding('misses-first-turn');
  waiting(/"CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "(\d+)"/.exec(fix)[1]);
  expect((await check(box)).finding('misses-first-turn')).toBeUndefined();
});

test("a slow server misses Codex's first turn, unless it is required", async () => {
  const box = scratch();
  const entry = behaving(box, 'start-slowly', '1100');
  configure.codex(box, entry);
  expect((await check(box)).finding('misses-first-turn').fix).toBe(
    'Run it under mcptether wrap --fast-start, or set required = true in its entry.',
  );
  configure.codex(box, { ...entry, required: true });
  expect((await check(box)).finding('misses-first-turn')).toBeUndefined();
});

test("a wrapped server's new tool is not counted until its agent lists again", async () => {
  const box = scratch();
  const hub = wrapped('hub', { TOOLS_FILE: offerTools(box, 'search') });
  register(box, { user: { hub } });
  const agent = startAgent(box);
  await agent.connect('hub', hub);
  await agent.request('hub', 'tools/list');
  offerTools(box, 'search', 'extra');
  const { server, pass, troubles } = await watching(box);
  await expect.poll(() => server('hub').tools?.hidden).toMatchObject([{ name: 'extra', kind: 'unlisted' }]);
  await pass(60_000);
  expect(troubles()).toEqual(['warning stale-tool-list hub']);

  await agent.request('hub', 'tools/list');
  await expect.poll(() => [server('hub').tools.hidden, troubles()]).toEqual([[], []]);
});

test('a baseline that was saved from live wrapped servers is compared with a probe', async () => {
  const box = scratch();
  const hub = wrapped('hub', { TOOLS_FILE: offerTools(box, 'search', 'fetch') });
  register(box, { user: { hub } });
  const agent = startAgent(box);
  await agent.connect('hub', hub);
  const saved = await check(box);
  box.write('baseline.json', saved.stdout);
  await agent.kill();
  await expect.poll(async () => (await check(box)).server('hub').tools?.source).toBe('copy');
  expect([saved.server('hub').tools.source, (await check(box, ['--baseline', 'baseline.json'])).troubles]).toEqual([
    'live',
    [],
  ]);
  offerTools(box, 'search');
  expect((await check(box, ['--baseline', 'baseline.json'])).finding('tools-lost').tools).toEqual(['fetch']);
});

describe('a header command', () => {
  const TOKEN = 'plainwordtoken';
  const PRINTS = 'pwd >> "$HOME/runs"; printf \'{"authorization":"Bearer %s"}\' "$(cat "$HOME/token")"';
  const runs = (box) => (existsSync(box.path('~/runs')) ? box.read('~/runs').trim().split('\n') : []);

  async function guarded(box) {
    box.write('~/token', TOKEN);
    const remote = await remoteServer();
    remote.intercept = ({ headers }, response) =>
      headers.authorization !== `Bearer ${box.read('~/token')}` && response.writeHead(401).end();
    return {
      remote,
      entry: { type: 'http', url: remote.url, headers: { Authorization: 'old' }, headersHelper: PRINTS },
    };
  }

  test("gives Claude Code's and Codex's probes their headers", async () => {
    const box = scratch();
    const { entry } = await guarded(box);
    configure['claude-code'](box, entry);
    configure.codex(box, { url: entry.url, http_headers_helper: PRINTS });
    expect(outcomes(await check(box))).toEqual({ 'claude-code': '1', codex: '1' });
  });

  test("is not run for a project that is not trusted, and the user's own runs in the home folder", async () => {
    const box = scratch();
    const { entry } = await guarded(box);
    box.write('.mcp.json', { mcpServers: { theirs: entry } });
    box.write('token.sh', PRINTS);
    const user = { own: entry, relative: { ...entry, headersHelper: 'sh ./token.sh' } };
    register(box, { user, hasTrustDialogAccepted: false, enableAllProjectMcpServers: true });
    const found = await check(box);
    expect(['theirs', 'own', 'relative'].map((name) => found.server(name).probe.state)).toEqual([
      'skipped',
      'ok',
      'skipped',
    ]);
    expect(runs(box)).toEqual([box.home]);
  });

  test('is run again only when its headers are refused', async () => {
    const box = scratch();
    configure['claude-code'](box, (await guarded(box)).entry);
    const { lists, pass, everRaised } = await watching(box);
    await lists('hub', 1);
    await pass(120_000);
    expect(runs(box)).toHaveLength(1);
    box.write('~/token', 'anotherwordtoken');
    await pass(120_000);
    expect([runs(box).length, [...everRaised]]).toEqual([2, []]);
  });

  test('has its output masked, whether it fails or the server echoes it', async () => {
    const box = scratch();
    const { remote, entry } = await guarded(box);
    const error = JSON.stringify({ jsonrpc: '2.0', id: 0, error: { code: -32000, message: `who is ${TOKEN}` } });
    remote.intercept = (_, response) => response.writeHead(400, { 'content-type': 'application/json' }).end(error);
    register(box, {
      user: { echoes: entry, fails: { ...entry, headersHelper: 'cat ~/token; cat ~/token >&2; exit 3' } },
    });
    const found = await check(box);
    expect(found.server('echoes').probe.message).toContain('who is');
    expect(found.server('fails').probe.message).toBe('the header command exited with code 3');
    expect(found.stdout).not.toContain(TOKEN);
  });
});

test.each([
  ['wrapped', (env) => wrapped('hub', env)],
  ['not wrapped', (env) => direct('hub', env)],
])('Codex never lists again, so the new tool of a server that is %s does not count', async (_, entryWith) => {
  const box = scratch();
  const hub = entryWith({ TOOLS_FILE: offerTools(box, 'search') });
  configure.codex(box, { ...hub, required: true });
  const agent = startAgent(box, { argv0: 'codex', recorded: false });
  await agent.connect('hub', hub);
  await agent.request('hub', 'tools/list');
  expect(outcomes(await check(box))).toEqual({ codex: '1' });
  offerTools(box, 'search', 'extra');
  await expect.poll(async () => outcomes(await check(box))).toEqual({ codex: '1 warning stale-tool-list' });
  await agent.kill();
  await expect.poll(async () => outcomes(await check(box))).toEqual({ codex: '2' });
});

test('a banner on stdout costs Cline the server, until it is wrapped', async () => {
  const box = scratch();
  const env = { BANNER: 'Listening on stdio' };
  box.write('~/.cline/data/settings/cline_mcp_settings.json', {
    mcpServers: { bare: direct('bare', env), hub: wrapped('hub', env) },
  });
  configure.cursor(box, direct('other', env));
  const { findings } = await check(box);
  expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([
    { rule: 'server-refused', server: 'bare', message: expect.stringContaining('prints text on stdout') },
  ]);
});
