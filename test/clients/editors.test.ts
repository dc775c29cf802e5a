// Windsurf, Zed and Kiro, none of which can be run in a test.
import { describe, expect, test } from 'vitest';
import { RULES } from '../../src/model/rules.js';
import { scratch } from '../support/scratch.js';
import { APP_DATA } from '../support/set-up.js';
import { look } from './support/look.js';

const WINDSURF = '~/.codeium/windsurf/mcp_config.json';
const ZED = '~/.config/zed/settings.json';
const KIRO = '~/.kiro/settings/mcp.json';
const url = 'http://127.0.0.1:9/mcp';
const entry = (mark, rest?) => ({ command: 'node', args: [mark], ...rest });
const clientsIn = (box) => look(box).clientConfigs.map(({ adapter }) => adapter.id);

describe('Windsurf', () => {
  test('fills in variables and files, and takes what they hold for secrets', () => {
    const box = scratch();
    box.write('~/key', 'plain words\n');
    const headers = { A: '${env:TEAM}', B: 'x ${file:~/key}' };
    box.write(WINDSURF, { mcpServers: { far: { serverUrl: url, headers }, lost: entry('${file:/no/such}') } });
    const seen = look(box, { env: { TEAM: 'blue' } });
    expect(seen.winner('far').launch).toEqual({ transport: 'http', url, headers: { A: 'blue', B: 'x plain words' } });
    expect(seen.winner('far').secrets).toContain('plain words');
    expect(seen.winner('lost').skipProbe).toBeDefined();
    expect(seen.said).toMatchObject([{ rule: 'entry-suspect' }]);
  });

  test("obeys its switches, and keeps its plugins' file and a project's apart", () => {
    const box = scratch();
    const hub = entry('editor', { disabledTools: ['drop'] });
    box.write(WINDSURF, { mcpServers: { hub, off: entry('off', { disabled: true }) } });
    box.write('~/.codeium/mcp_config.json', { mcpServers: { hub: entry('plugin'), extra: { url } } });
    box.write('.windsurf/mcp_config.json', { mcpServers: { local: entry('local') } });
    const seen = look(box);
    expect(['hub', 'off', 'extra', 'local'].map(seen.states)).toEqual([
      ['user active', 'user disabled'],
      ['user disabled'],
      ['user active'],
      ['project ignored'],
    ]);
    expect(seen.reaching('hub', ['keep', 'drop'])).toEqual(['keep']);
  });
});

describe('Zed', () => {
  test('reads every form of entry', () => {
    const box = scratch();
    const context_servers = {
      flat: entry('flat', { env: { A: '1' } }),
      older: { command: { path: 'node', args: ['older'], env: { A: '1' } }, settings: {} },
      line: { command: 'node line.js', args: [] },
      far: { url, headers: { A: '1' } },
      supplied: { settings: { token: 'x' } },
      remote: entry('remote', { remote: true }),
      off: { enabled: false, settings: {} },
    };
    box.write(ZED, `// mine\n${JSON.stringify({ context_servers }).replace(/\}$/, ',}')}`);
    const seen = look(box);
    expect(seen.said).toEqual([]);
    for (const name of ['flat', 'older'])
      expect(seen.winner(name).launch).toMatchObject(entry(name, { env: { A: '1' } }));
    expect(seen.winner('line').launch.args).toEqual(['-c', 'node line.js']);
    expect(seen.winner('far').launch).toEqual({ transport: 'http', url, headers: { A: '1' } });
    for (const name of ['supplied', 'remote']) expect(seen.winner(name).skipProbe).toBeDefined();
    expect(seen.states('off')).toEqual(['user disabled']);
  });

  test('follows XDG_CONFIG_HOME on Linux only', () => {
    const box = scratch();
    box.write(ZED, { context_servers: { hub: entry('usual') } });
    box.write('~/xdg/zed/settings.json', { context_servers: { hub: entry('moved') } });
    const env = { XDG_CONFIG_HOME: box.path('~/xdg') };
    const marks = ['linux', 'darwin'].map((platform) => look(box, { env, platform }).winner('hub').launch.args[0]);
    expect(marks).toEqual(['moved', 'usual']);
  });

  test("a project's entry wins once it is trusted, and trusting every worktree permits no probe", () => {
    const box = scratch();
    const context_servers = { hub: entry('user') };
    box.write(ZED, { context_servers });
    box.write('.zed/settings.json', {
      session: { trust_all_worktrees: true },
      context_servers: { hub: entry('project') },
    });
    expect(look(box).states('hub')).toEqual(['project unapproved', 'user active']);
    expect(look(box, { trust: true }).states('hub')).toEqual(['project active', 'user shadowed']);
    box.write(ZED, { context_servers, session: { trust_all_worktrees: true } });
    expect(look(box).server('hub').main).toMatchObject({
      winner: { scope: 'project' },
      resolution: { trusted: false },
    });
    box.write(ZED, { context_servers, disable_ai: true });
    expect(look(box).winner('hub')).toBeUndefined();
  });

  test.each([
    [{}, ['a', 'b']],
    [{ default_profile: 'minimal' }, []],
    [{ profiles: { write: { context_servers: { hub: { tools: { a: false } } } } } }, ['b']],
    [{ default_profile: 'own', profiles: { own: { context_servers: { hub: { tools: { a: true } } } } } }, ['a']],
    [{ default_profile: 'own', profiles: { own: { enable_all_context_servers: true } } }, ['a', 'b']],
  ])('the profile %j gives %j', (agent, expected) => {
    const box = scratch();
    box.write(ZED, { agent, context_servers: { hub: entry('hub') } });
    expect(look(box).reaching('hub', ['a', 'b'])).toEqual(expected);
  });

  test('settings without servers are left alone, even broken ones under a running Zed', () => {
    const box = scratch();
    const without = clientsIn(box);
    box.write(ZED, '{ "theme": ');
    expect(clientsIn(box)).toEqual(without);
    expect(look(box, { client: 'zed', argv: ['zed-editor'] }).said).toEqual([]);
  });
});

describe('Kiro', () => {
  test("a project's entry replaces the user's, or only adjusts it", () => {
    const box = scratch();
    box.write(KIRO, { mcpServers: { hub: entry('user', { env: { A: '1' } }), off: entry('off'), db: entry('db') } });
    box.write('.kiro/settings/mcp.json', {
      mcpServers: { hub: entry('project'), off: { disabled: true }, db: { disabledTools: ['drop'] } },
    });
    const seen = look(box);
    expect(seen.said).toEqual([]);
    expect(seen.winner('hub')).toMatchObject({ fromProject: true, launch: { args: ['project'] } });
    expect(seen.winner('hub').launch.env).toEqual({});
    expect(seen.server('hub').main.resolution.trusted).toBe(false);
    expect(seen.winner('off')).toBeUndefined();
    expect(seen.winner('db').launch.args).toEqual(['db']);
    expect(seen.reaching('db', ['keep', 'drop'])).toEqual(['keep']);
  });

  test('a custom agent comes first, picks its tools, and can leave the other files out', () => {
    const box = scratch();
    box.write(KIRO, { mcpServers: { hub: entry('user'), db: entry('db') } });
    const mcpServers = { hub: entry('agent') };
    box.write('~/.kiro/agents/open.json', { mcpServers, includeMcpJson: true, tools: ['read', '@hub/a', '@db'] });
    box.write('.kiro/agents/closed.json', { mcpServers, includeMcpJson: false });
    expect(look(box).winner('hub').launch.args).toEqual(['user']);
    box.write('~/.kiro/settings/cli.json', { 'chat.defaultAgent': 'open' });
    const open = look(box);
    expect(open.winner('hub').launch.args).toEqual(['agent']);
    expect(['hub', 'db'].map((name) => open.reaching(name, ['a', 'b']))).toEqual([['a'], ['a', 'b']]);
    const closed = look(box, { client: 'kiro', argv: ['kiro-cli', 'chat', '--agent', 'closed'] });
    expect(closed.winner('hub').fromProject).toBe(true);
    expect(closed.states('db')).toEqual(['user disabled']);
  });

  test("a variable that the editor's settings do not approve is a warning", () => {
    const box = scratch();
    box.write(KIRO, { mcpServers: { one: entry('${ONE}'), two: entry('${TWO}') } });
    const options = { env: { ONE: '1', TWO: '2' }, platform: process.platform };
    expect(look(box, options).said).toEqual([]);
    box.write(`${APP_DATA}/Kiro/User/settings.json`, { 'kiroAgent.mcpApprovedEnvVars': ['ONE'] });
    const seen = look(box, options);
    expect(seen.winner('one').launch.args).toEqual(['1']);
    expect(seen.said).toMatchObject([{ rule: 'variable-unset', message: expect.stringContaining('leaves out TWO.') }]);
  });
});

test.each([
  [WINDSURF, 'mcpServers'],
  [ZED, 'context_servers'],
  [KIRO, 'mcpServers'],
])('what %s may or may not tolerate is never an error', (file, key) => {
  const box = scratch();
  const hub = { command: 'node', args: [1, '${UNSET}'], env: { PORT: 80 }, type: 'local' };
  box.write(file, `\ufeff// mine\n{ "${key}": { "hub": ${JSON.stringify(hub)}, } }`);
  const seen = look(box);
  expect(seen.states('hub')).toEqual(['user active']);
  expect(seen.said.map(({ rule, severity = RULES[rule].severity }) => severity).sort()).toEqual([
    expect.not.stringMatching('error'),
    'warning',
    'warning',
  ]);
});

test("a project's files for clients that are not installed raise nothing", () => {
  const box = scratch();
  const without = clientsIn(box);
  for (const file of ['.zed/settings.json', '.kiro/settings/mcp.json', '.qwen/settings.json', '.cline/mcp.json'])
    box.write(file, '{ "context_servers": ');
  // Installers of skills and rules create these, and Codeium's completions the last.
  for (const folder of ['.kiro/skills', '.cline/skills', '.qwen/skills', '.codeium/windsurf/skills'])
    box.write(`~/${folder}/a.md`, '');
  expect(clientsIn(box)).toEqual(without);
  expect(look(box).said).toEqual([]);
});
