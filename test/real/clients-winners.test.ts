// Each real client must launch exactly the entries that we call winners, as we say, and offer the tools that we say.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { look } from '../clients/support/look.js';
import { startSession, witnesses } from '../clients/support/session.js';
import { scratch } from '../support/scratch.js';
import { cline } from './support/cline.js';
import { codex } from './support/codex.js';
import { copilot } from './support/copilot.js';
import { gemini } from './support/gemini.js';
import { openCode } from './support/opencode.js';
import { qwen } from './support/qwen.js';

const TOOLS = ['alpha', 'beta', 'dotted.name'];
const SHELL = { T_PLAIN: 'plain', T_EMPTY: '', T_TOKEN: 'token', T_PASSED: 'passed', NODE_EXTRA_CA_CERTS: '/dev/null' };
const REFERENCES = [
  '${T_PLAIN}',
  '$T_PLAIN',
  '${env:T_PLAIN}',
  '{env:T_PLAIN}',
  '${T_UNSET}',
  '${T_UNSET:-d}',
  '${T_EMPTY:-d}',
  '{env:T_UNSET}',
  '${T_TOKEN}',
  'pa$sword',
  '~/x',
];

const watched = (env) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => /^T_|^PYTHONPATH$|_CA_CERTS$/.test(name)));

function subfolder(box) {
  execFileSync('git', ['init', '-q', box.project], { env: box.env });
  mkdirSync(box.path('sub'), { recursive: true });
  return box.path('sub');
}

/** A set-up writes its files, and returns the names that must run, so that both sides cannot agree on nothing. */
const COMMON = {
  'a project entry over a user entry': ({ box, client, entry }) => {
    client.user(box, { both: { ...entry('both', 'user'), env: { T_USER: '1' } }, own: entry('own') });
    client.project(box, { both: { ...entry('both', 'project'), env: { T_PROJECT: '1' } }, local: entry('local') });
    return client === cline ? { runs: ['both', 'own'], ignored: 2 } : { runs: ['both', 'local', 'own'] };
  },
  'every syntax of variable, and a folder to start in': ({ box, client, entry }) => {
    const env = Object.fromEntries(REFERENCES.map((reference, at) => [`T_${at}`, reference]));
    client.user(box, { hub: { ...entry('hub', ...REFERENCES), env }, moved: { ...entry('moved'), cwd: box.home } });
    return { runs: ['hub', 'moved'] };
  },
  'a folder that is not trusted': ({ box, client, entry }) => {
    client.user(box, { both: entry('both', 'user') }, []);
    client.project(box, { both: entry('both', 'project'), local: entry('local') });
    const runs = { 'gemini-cli': [], opencode: ['both', 'local'], 'qwen-code': ['both', 'local'] }[client.id];
    return { runs: runs ?? ['both'], ignored: client === cline ? 2 : 0 };
  },
  'a subfolder of a repository': ({ box, client, entry }) => {
    client.user(box, {});
    client.project(box, { both: entry('both', 'root'), root: entry('root') });
    client.project(box, { both: entry('both', 'sub') }, 'sub');
    const runs = { 'gemini-cli': ['both'], 'qwen-code': ['both'], cline: [] }[client.id] ?? ['both', 'root'];
    return { cwd: subfolder(box), runs, ignored: client === cline ? 1 : 0 };
  },
  'a number in env': ({ box, client, entry }) => {
    client.user(box, { bad: { ...entry('bad'), env: { T_PORT: 8080 } }, good: entry('good') });
    return { runs: [codex, openCode, cline].includes(client) ? [] : client === qwen ? ['bad', 'good'] : ['good'] };
  },
  'a byte-order mark and CRLF': ({ box, client, entry }) => {
    const file = client.user(box, { hub: entry('hub', 'café au lait') });
    box.write(file, `\ufeff${box.read(file).replaceAll('\n', '\r\n')}`);
    return { runs: [gemini, qwen, cline].includes(client) ? [] : ['hub'] };
  },
};

const OWN = {
  codex: {
    'fields merge, lists replace, and switches and filters apply': ({ box, entry, args }) => {
      codex.user(box, {
        'my-hub': { ...entry('my-hub', 'user'), env_vars: ['T_PASSED'], enabled_tools: ['alpha', 'dotted.name'] },
        off: entry('off'),
        on: { ...entry('on'), disabled: true },
        'a space': entry('a space'),
        'a.dot': entry('a.dot'),
      });
      codex.project(box, {
        'my-hub': { args: args('my-hub', 'project'), disabled_tools: ['alpha'] },
        off: { enabled: false },
      });
      return { runs: ['a.dot', 'my-hub', 'on'] };
    },
    'a command in one file and a url in another': ({ box, entry }) => {
      codex.user(box, { hub: entry('hub'), other: entry('other') });
      codex.project(box, { hub: { url: 'http://127.0.0.1:9/mcp' } });
      return { runs: [] };
    },
  },
  'gemini-cli': {
    'allow lists that have no name in common': ({ box, entry }) => {
      gemini.user(box, { hub: entry('hub') }, [box.home], { mcp: { allowed: ['one'] } });
      box.write('.gemini/settings.json', { mcp: { allowed: ['other'] } });
      return { runs: ['hub'] };
    },
    'switches, filters, .env and an extension': ({ box, entry }) => {
      const hub = {
        ...entry('hub', '$T_DOTENV'),
        env: { PYTHONPATH: '/x' },
        includeTools: ['alpha', 'beta'],
        excludeTools: ['beta'],
      };
      const servers = {
        hub,
        off: entry('off'),
        excluded: entry('excluded'),
        on: { ...entry('on'), disabled: true },
        tuned: { env: { T_OWN: '1' }, excludeTools: ['alpha'] },
      };
      gemini.user(box, servers, [box.home], { mcp: { excluded: ['excluded'] }, tools: { exclude: ['mcp_on_beta'] } });
      box.write('~/.gemini/mcp-server-enablement.json', { off: { enabled: false } });
      box.write('.env', 'T_DOTENV="from the file"\nT_PLAIN=loses\n');
      const mcpServers = {
        tuned: { ...entry('tuned', '${extensionPath}'), env: { T_BASE: '1' }, excludeTools: ['beta'] },
      };
      box.write('~/.gemini/extensions/kit/gemini-extension.json', { name: 'kit', version: '1.0.0', mcpServers });
      return { runs: ['hub', 'on', 'tuned'] };
    },
  },
  opencode: {
    'switches, filters, included files and every place': ({ box, entry, args }) => {
      const local = (name, mark) => ({ type: 'local', command: [process.execPath, ...args(name, mark)] });
      const servers = {
        hub: entry('hub', '{file:key.txt}'),
        off: entry('off'),
        dotted: entry('dotted', 'user'),
        stripped: { type: 'stdio', ...entry('stripped'), enabled: true },
        servers: { nested: local('nested', 'user') },
      };
      openCode.user(box, servers, [], {
        tools: { 'hub_*': false, hub_alpha: true },
        permission: { nested_beta: 'deny' },
      });
      box.write('~/.config/opencode/key.txt', 'from a file\n');
      openCode.project(box, { off: { enabled: false }, dotted: entry('dotted', 'plain') });
      box.write(
        '.opencode/opencode.jsonc',
        `// nearer\n${JSON.stringify({ mcp: { dotted: local('dotted', 'dotted') } })}`,
      );
      return { runs: ['dotted', 'hub', 'nested'] };
    },
  },
  'copilot-cli': {
    'switches, filters and both project files': ({ box, entry }) => {
      copilot.user(box, {
        'my.hub': { ...entry('my.hub'), tools: ['alpha', 'dotted.name', 'b*'] },
        off: entry('off'),
        marked: entry('marked', 'user'),
        broken: entry('broken', 'user'),
      });
      box.write('~/.copilot/settings.json', { disabledMcpServers: ['off'] });
      box.write('.mcp.json', {
        bare: entry('bare'),
        marked: { ...entry('marked'), disabled: true },
        broken: { ...entry('broken'), env: { T_N: 1 } },
      });
      box.write('.github/mcp.json', { mcpServers: { github: entry('github') } });
      return { runs: ['bare', 'broken', 'my.hub'], ignored: 1 };
    },
    '.github/mcp.json alone': ({ box, entry }) => {
      copilot.user(box, {}, [box.home]);
      box.write('.github/mcp.json', { mcpServers: { github: entry('github') } });
      return { runs: ['github'] };
    },
  },
  'qwen-code': {
    'switches, filters, variables, an extension and .mcp.json': ({ box, entry }) => {
      const servers = {
        hub: { ...entry('hub', '$T_DOTENV', '${T_SETTINGS}'), includeTools: ['alpha', 'beta'], excludeTools: ['beta'] },
        excluded: entry('excluded'),
        on: { ...entry('on'), disabled: true },
        tuned: entry('tuned', 'user'),
      };
      const env = { T_SETTINGS: 'from the settings', T_DOTENV: 'loses' };
      qwen.user(box, servers, [box.home], { mcp: { excluded: ['excluded', 'o*'] }, env });
      box.write('.env', 'T_DOTENV="from the file"\nT_PLAIN=loses\n');
      box.write('.mcp.json', { mcpServers: { shared: entry('shared') } });
      const mcpServers = { tuned: { ...entry('tuned'), env: { T_BASE: '1' } }, kit: entry('kit', '${extensionPath}') };
      box.write('~/.qwen/extensions/kit/qwen-extension.json', { name: 'kit', version: '1.0.0', mcpServers });
      return { runs: ['hub', 'kit', 'on', 'tuned'] };
    },
    'allow lists in two files': ({ box, entry }) => {
      qwen.user(box, { one: entry('one'), other: entry('other'), third: entry('third') }, [], {
        mcp: { allowed: ['one'] },
      });
      box.write('.qwen/settings.json', { mcp: { allowed: ['other'] } });
      return { runs: ['one', 'other'] };
    },
    'a folder that is marked as not trusted': ({ box, entry }) => {
      qwen.user(box, { hub: entry('hub') }, [], { security: { folderTrust: { enabled: true } } });
      box.write('~/.qwen/trustedFolders.json', { [box.project]: 'DO_NOT_TRUST' });
      return { runs: [] };
    },
  },
  cline: {
    'both forms, a switch and the file that its manual names': ({ box, entry }) => {
      cline.user(box, {
        nested: {
          transport: { type: 'stdio', ...entry('nested'), env: { T_OWN: '1' }, cwd: box.home },
          env: { T_NO: '1' },
        },
        older: { transportType: 'stdio', ...entry('older'), autoApprove: ['alpha'] },
        off: { ...entry('off'), disabled: true },
      });
      box.write('~/.cline/mcp.json', { mcpServers: { unread: entry('unread') } });
      return { runs: ['nested', 'older'], ignored: 1 };
    },
    "another client's type in one entry": ({ box, entry }) => {
      cline.user(box, { hub: entry('hub'), far: { type: 'http', url: 'http://127.0.0.1:9/mcp' } });
      return { runs: [] };
    },
    'a comment': ({ box, entry }) => {
      const file = cline.user(box, { hub: entry('hub') });
      box.write(file, `// mine\n${box.read(file)}`);
      return { runs: [] };
    },
  },
};

describe.each([codex, gemini, openCode, copilot, qwen, cline])('$id', (client) => {
  test.each(Object.entries({ ...COMMON, ...OWN[client.id] }))('%s', async (_, setUp) => {
    const box = scratch();
    const { launches, ...entries } = witnesses(box);
    const { runs, cwd, ignored = 0 } = setUp({ box, client, ...entries });
    // What these two do depends on the release or on the kind of program, which a running agent shows.
    const argv = client === qwen || client === cline ? [client.program] : undefined;
    const ours = look(box, { client: client.id, env: SHELL, project: cwd, argv });
    const winners = ours.servers.filter(({ main }) => main.winner);
    const session = await startSession(box, client, { env: SHELL, cwd });

    const predicted = winners.map(({ name, main: { winner } }) => {
      const { args, cwd, env, inherited } = winner.launch;
      return [name, { args, cwd, env: watched({ ...inherited, ...env }) }];
    });
    const launched = () => launches().map(({ name, args, cwd, env }) => [name, { args, cwd, env: watched(env) }]);
    await expect
      .poll(() => Object.fromEntries(launched()), { message: session.stderr })
      .toEqual(Object.fromEntries(predicted));
    expect(winners.map(({ name }) => name).sort()).toEqual(runs);

    expect(ours.servers.flatMap(({ entries }) => entries).filter(({ state }) => state === 'ignored')).toHaveLength(
      ignored,
    );

    const reaching = winners.flatMap(({ name, adapter }) =>
      ours.reaching(name, TOOLS).map((one) => adapter.qualify(name, one).at(client === qwen ? -1 : 0)),
    );
    expect(session.offered.filter((name) => /(?:alpha|beta|dotted.name)$/.test(name)).sort()).toEqual(reaching.sort());
  });
});
