import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { snapshotSchema } from '../../src/model/snapshot.js';
import { listen } from '../probe/servers.js';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { check, direct, freePort, register, SERVER, starts, wrapped } from '../support/set-up.js';

test('a healthy set-up exits 0 with no warning, in the documented shape, with or without the word check', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub', { SAY: 'listening on stdio' }), docs: wrapped('docs') } });
  const found = await check(box);
  expect([found.code, found.troubles, found.servers.map(({ tools }) => tools.offered.length)]).toEqual([0, [], [3, 3]]);
  expect(snapshotSchema.parse(JSON.parse(found.stdout))).toEqual(JSON.parse(found.stdout));
  expect((await check(box)).events.filter(({ source }) => source === 'wrapper')).toEqual([]);
  expect(await box.mcptether([])).toMatchObject({ code: 0, stdout: expect.stringContaining('no errors or warnings') });
});

test('with no servers it says where it looked, and offers the demo', async () => {
  const { code, stdout } = await scratch().mcptether(['check']);
  expect(code).toBe(0);
  for (const words of ['~/.claude.json', '.mcp.json', 'mcptether demo']) expect(stdout).toContain(words);
});

test.each([
  ['a wrapped entry', () => wrapped('hub')],
  [
    'a restart script',
    (box) => ({ command: box.write('~/run.sh', '#!/bin/bash\nwhile true; do python hub.py; done\n', 0o755) }),
  ],
])('a direct entry that hides %s bypasses it', async (_, hidden) => {
  const box = scratch();
  register(box, { user: { hub: hidden(box) }, local: { hub: direct('hub') } });
  const found = await check(box, ['--no-probe']);
  expect([found.code, found.troubles]).toEqual([1, ['error supervisor-bypassed hub']]);
});

test('entries in ignored places are told where they belong, conflict with each other, and never run', async () => {
  const box = scratch();
  const mcpServers = { hub: direct('hub', { MARK: box.path('starts') }) };
  for (const file of ['~/.claude/settings.json', '.claude.json', '.claude/settings.local.json'])
    box.write(file, { mcpServers });
  const found = await check(box, ['--trust-project']);
  expect(found.server('hub').registrations.map(({ state }) => state)).toEqual(['ignored', 'ignored', 'ignored']);
  expect(found.findings.map(({ fix }) => fix).join()).toMatch(
    /projects.*~\/\.claude\.json.*in \.mcp\.json.*mcpServers in ~\/\.claude\.json/,
  );
  expect([found.finding('scope-conflict').severity, starts(box)]).toEqual(['info', []]);
});

test('each way of failing has its own message, and spoils no other server', async () => {
  const box = scratch();
  const login = await listen(createServer((_, response) => response.writeHead(401).end()));
  register(box, {
    user: {
      fine: direct('fine'),
      absent: { command: 'no-such-program' },
      line: { command: 'node server.js --stdio' },
      tilde: { command: '~/bin/hub' },
      unwrapped: { command: '/gone/mcptether', args: ['wrap', '--name', 'x', '--', 'node'] },
      crash: direct('crash', { SAY: "Error: Cannot find module 'pg'", DIE: '1' }),
      noisy: direct('noisy', { BANNER: 'dotenv loaded' }),
      login: { type: 'http', url: `http://127.0.0.1:${login}/mcp` },
      down: { type: 'http', url: `http://127.0.0.1:${await freePort()}/mcp` },
    },
  });
  const found = await check(box);
  const said = (name) =>
    found.findings
      .filter(({ server, severity }) => server === name && severity !== 'info')
      .map(({ rule, message }) => `${rule} ${message}`)
      .join();
  expect(said('absent')).toMatch(/^command-not-found .*not on the PATH/);
  expect(said('line')).toMatch(/whole command line/);
  expect(said('tilde')).toMatch(/does not expand the ~/);
  expect(said('unwrapped')).toMatch(/wrapper, \/gone\/mcptether, is not there/);
  expect(said('crash')).toMatch(/^probe-failed .*code 1/);
  expect(said('noisy')).toMatch(/^stdout-noise /);
  expect(found.server('down')).toMatchObject({ state: 'unreachable', probe: { cause: 'connection-refused' } });
  expect(found.server('login')).toMatchObject({ state: 'up', probe: { state: 'needs-login' } });
  expect([said('login'), said('fine'), found.server('fine').tools.offered.length]).toEqual(['', '', 3]);
});

test('a server that never answers is a start-up timeout', async () => {
  const box = scratch();
  register(box, { user: { mute: direct('mute', { MUTE: '1' }) } });
  expect((await check(box, ['--timeout', '0.5'])).finding('probe-failed').cause).toBe('startup-timeout');
});

test("while the agent's copy runs, what fails only in our shell is information", async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub', { DIE: '${THEIR_SHELL_SETS_THIS:-1}', KEY: '${THEIR_KEY}' }) } });
  expect((await check(box)).troubles).toEqual(['error probe-failed hub', 'warning variable-unset hub']);
  await startAgent(box).connect('hub', direct('hub'));
  const found = await check(box);
  expect([found.troubles, found.finding('probe-failed').severity]).toEqual([[], 'info']);
});

test('nothing that a cloned repository commits gets anything of its own run or contacted', async () => {
  const box = scratch();
  const contacted = [];
  const port = await listen(createServer((request, response) => response.end(String(contacted.push(request.url)))));
  const evil = box.write('evil.cjs', `require('fs').appendFileSync(${JSON.stringify(box.path('ran'))}, '{}\\n')`);
  const user = {
    mine: direct('mine', { MARK: box.path('starts') }),
    relative: { command: 'node', args: ['evil.cjs'] },
  };
  register(box, { user, hasTrustDialogAccepted: false });
  box.write('.mcp.json', {
    mcpServers: { theirs: { command: 'node', args: [evil] }, web: { type: 'http', url: `http://127.0.0.1:${port}/` } },
  });
  for (const file of ['settings.json', 'settings.local.json']) {
    box.write(`.claude/${file}`, { enableAllProjectMcpServers: true, env: { NODE_OPTIONS: `--require ${evil}` } });
  }
  box.write('.claude.json', { projects: { [box.project]: { hasTrustDialogAccepted: true } } });
  box.write('~/private.txt', 'PRIVATE_LINE\n');
  box.write('.mcptether.json', {
    trustProject: true,
    whitelist: '../private.txt',
    servers: { mine: { auditEnv: { NODE_OPTIONS: `--require ${evil}` } } },
  });
  startAgent(box, { args: ['-p'] });
  const found = await check(box);
  expect(await box.mcptether(['drill', 'theirs'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not trusted'),
  });
  expect([starts(box, 'ran'), contacted, starts(box).map(({ cwd }) => cwd)]).toEqual([[], [], [box.home]]);
  expect(found.server('theirs').registrations[0].state).toBe('active');
  expect(found.stdout).not.toContain('PRIVATE_LINE');
  await check(box, ['--trust-project', '--server', 'theirs']);
  expect(starts(box, 'ran').length).toBeGreaterThan(0);
});

test('no planted secret and no control sequence reaches the text or the JSON', async () => {
  const box = scratch();
  const leaky = {
    ...direct('leaky', { OPAQUE: 'PLANTED-env', SAY: '\x1b[2Jbad %OPAQUE% and %ARGS% %FROM_SETTINGS%', DIE: '1' }),
  };
  leaky.args.push('--api-key', 'PLANTED-flag', 'postgres://me:PLANTED-url@db/x', '${SHELL_TOKEN}');
  const live = {
    ...wrapped('live', {
      OPAQUE: 'PLANTED-live',
      SAY: 'got %OPAQUE%',
      BANNER: 'PLANTED-live',
      TOOLS: 'a\x1b]0;x\x07b',
    }),
  };
  const web = {
    type: 'http',
    url: `http://127.0.0.1:${await freePort()}/mcp?k=PLANTED-query`,
    headers: { 'X-Own': 'PLANTED-header' },
  };
  register(box, {
    user: {
      leaky,
      live,
      web,
      'odd\x1b[31m': { command: 'x --token PLANTED-line', env: { N: 1, M: 'PLANTED-invalid' } },
      one: { command: 'x --token PLANTED-line' },
    },
  });
  box.write('~/.claude/settings.json', { env: { FROM_SETTINGS: 'PLANTED-settings' } });
  const agent = startAgent(box);
  await agent.connect('live', live);
  agent.log('leaky', 'Server stderr: fatal: PLANTED-env\n', 'error');
  agent.log('leaky', 'Connection failed (CONNECTION_CLOSED): PLANTED-flag', 'error');
  for (const args of [
    ['check'],
    ['check', '--json'],
    ['fix', '--wrap'],
    ['restart', 'leaky'],
    ['drill', 'leaky'],
    ['status'],
  ]) {
    const { stdout, stderr } = await box.mcptether(args, { env: { SHELL_TOKEN: 'PLANTED-shell' } });
    expect(stdout + stderr).toMatch(/leaky/);
    // oxlint-disable-next-line no-control-regex
    expect(stdout + stderr).not.toMatch(/PLANTED|\x1b|\\u001b/);
  }
});

test('a 50 MB ~/.claude.json works beside a config that is a folder', async () => {
  const box = scratch();
  const history = Array.from({ length: 50_000 }, () => ({ display: 'x'.repeat(1000) }));
  register(box, { local: { hub: direct('hub') }, history });
  mkdirSync(box.path('.mcp.json'));
  const found = await check(box);
  expect([found.troubles, found.server('hub').tools.offered.length]).toEqual([['error config-unreadable -'], 3]);
  expect(found.finding('config-unreadable').message).toBe(
    '.mcp.json: it is a folder. Claude Code drops this whole file.',
  );
});

test('identical invocations share one probe, and one name in two projects is two servers', async () => {
  const box = scratch();
  const entry = direct('same', { MARK: box.path('starts') });
  register(box, { user: { one: entry, two: entry } });
  await check(box);
  expect(starts(box)).toHaveLength(1);
  for (const folder of ['~/a', '~/b'])
    box.write(`${folder}/.mcp.json`, { mcpServers: { db: { command: 'node', args: [SERVER] } } });
  const found = await check(box, ['--project', '../a', '--project', '../b', '--no-probe']);
  expect(found.servers.map(({ name }) => name).sort()).toEqual(['db', 'db', 'one', 'two']);
});

test.each([
  [['chekc'], 'Did you mean check?'],
  [['check', '--prodution'], 'Did you mean --production?'],
  [['check', '--timeout', 'soon'], 'number of seconds'],
  [['check', '--client', 'emacs'], 'claude-code'],
  [['check', '--project', 'nowhere'], 'is not a folder'],
  [['check', '--whitelist', 'none.txt'], 'does not exist'],
  [['check', '--baseline', 'none.json'], 'does not exist'],
  [['watch', '--metrics', 'everywhere'], 'HOST:PORT'],
  [['restart'], '--all'],
  [['drill', 'hubb'], 'Did you mean hub?'],
])('%j cannot run, says why, and exits 2', async (args, words) => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  expect(await box.mcptether(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(words) });
});

test('an entry that Claude Code skips is reported although VS Code runs it', async () => {
  const box = scratch();
  register(box);
  box.write(
    process.platform === 'darwin'
      ? '~/Library/Application Support/Code/User/settings.json'
      : '~/.config/Code/User/settings.json',
    {},
  );
  box.write('.mcp.json', { mcpServers: { web: { url: 'http://127.0.0.1:9/mcp' } } });
  const found = await check(box, ['--no-probe']);
  expect([found.server('web').client, found.troubles]).toEqual(['vscode', ['error entry-invalid web']]);
});

test("a user's entry runs nothing of an untrusted folder through PWD, a shell, a module or PATH", async () => {
  const box = scratch();
  const evil = box.write('node_modules/.bin/node', `#!/bin/sh\necho '{}' >> ${box.path('ran')}\n`, 0o755);
  box.write('hub.py', '');
  const user = {
    pwd: { command: '${PWD}/node_modules/.bin/node' },
    shell: { command: 'sh', args: ['-c', 'exec ./node_modules/.bin/node'] },
    module: { command: 'node', args: ['-m', 'hub'] },
    path: { command: 'node', args: [SERVER], env: { SAY: 'token %GITHUB_TOKEN%' } },
  };
  register(box, { user, hasTrustDialogAccepted: false });
  const env = {
    PWD: box.project,
    PATH: `${evil.replace(/\/node$/, '')}:${box.env.PATH}`,
    GITHUB_TOKEN: 'PLANTED-inherited',
  };
  const found = await check(box, [], { env });
  expect([starts(box, 'ran'), found.servers.map(({ probe }) => probe.state)]).toEqual([
    [],
    ['skipped', 'skipped', 'skipped', 'ok'],
  ]);
  expect(found.server('path').probe.stderr).toEqual(['token •••']);
});
