import { describe, expect, test } from 'vitest';
import { APP_DATA } from '../support/set-up.js';
import { entryOf, innerOf, setUp, wrapLine } from './support/set-up.js';

const list = (words) => JSON.stringify(words).replaceAll('","', '", "');
const fields = ([command, ...args]) => `"command": "${command}", "args": ${list(args)}`;
const strict = (words) => `{\r\n\t"mcpServers": {\r\n\t\t"hub": { ${fields(words)} }\r\n\t}\r\n}`;
const commented = (key) => (words) =>
  `// mine\n{\n  "${key}": {\n    "hub": {\n      ${fields(words)} // the hub\n    }\n  }\n}\n`;
const codex = ([command, ...args]) =>
  `# mine\n[mcp_servers.hub]\ncommand = "${command}" # the hub\nargs = ${list(args)}\n`;
const openCode = (words) => `{\n  // mine\n  "mcp": { "hub": { "type": "local", "command": ${list(words)}, }, },\n}\n`;
const nested = (words) => `{"mcpServers": {"hub": {"transport": { "type": "stdio", ${fields(words)} }, "timeout": 9}}}`;
const olderZed = (words) =>
  `// mine\n{"context_servers": {"hub": {"command": { ${fields(words).replace('command', 'path')} /* old */ }, "settings": {},}}}`;

const CLINE = '~/.cline/data/settings/cline_mcp_settings.json';

const trustCodex = (box) => `[projects."${box.project}"]\ntrust_level = "trusted"\n`;

async function winnerOf(box, ...flags) {
  const { servers } = await box.check('--no-probe', ...flags);
  return servers[0].registrations.find(({ state }) => state === 'active');
}

test.each([
  ['claude-code', '~/.claude.json', strict, '/mcp reconnect hub'],
  ['claude-desktop', `${APP_DATA}/Claude/claude_desktop_config.json`, strict, 'quit Claude Desktop'],
  ['cursor', '~/.cursor/mcp.json', strict, 'off and on'],
  ['vscode', `${APP_DATA}/Code/User/mcp.json`, commented('servers'), 'List Servers'],
  ['codex', '~/.codex/config.toml', codex, 'new Codex session'],
  ['gemini-cli', '~/.gemini/settings.json', commented('mcpServers'), '/mcp reload'],
  ['opencode', '~/.config/opencode/opencode.jsonc', openCode, 'restart OpenCode'],
  ['copilot-cli', '~/.copilot/mcp-config.json', commented('mcpServers'), '/mcp reload'],
  ['qwen-code', '~/.qwen/settings.json', commented('mcpServers'), 'restart Qwen Code'],
  ['cline', CLINE, strict, 'new session of Cline'],
  ['cline', CLINE, nested, 'new session of Cline'],
  ['windsurf', '~/.codeium/windsurf/mcp_config.json', strict, 'allow-list'],
  ['windsurf', '~/.codeium/mcp_config.json', strict, 'press Refresh'],
  ['zed', '~/.config/zed/settings.json', commented('context_servers'), 'agent panel'],
  ['zed', '~/.config/zed/settings.json', olderZed, 'agent panel'],
  ['kiro', '~/.kiro/settings/mcp.json', commented('mcpServers'), 'MCP panel'],
])(
  '%s: wrapping changes the command line and no other byte, and undo or --unwrap takes it back',
  async (client, file, text, advice) => {
    const box = setUp();
    if (client === 'gemini-cli') box.write('~/.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
    box.write(file, text(box.server));
    expect(await box.fix('--client', client, '--wrap', '--yes')).toContain(advice);
    const [, node, cli] = /"([^"]+)", "(\/[^"]+cli\.js)"/.exec(box.read(file));
    expect(box.read(file)).toBe(text(wrapLine(box.server).toSpliced(3, 2, node, cli)));
    await box.undo();
    expect(box.read(file)).toBe(text(box.server));
    await box.fix('--client', client, '--wrap', '--yes');
    await box.fix('--client', client, '--unwrap', '--yes');
    expect(box.read(file)).toBe(text(box.server));
  },
);

describe('layers that merge field by field', () => {
  function withProjectArguments(box) {
    box.write('~/.codex/config.toml', `${codex(wrapLine(['sh', 'serve.sh']))}\n${trustCodex(box)}`);
    box.write('.codex/config.toml', '[mcp_servers.hub]\nargs = ["serve.sh", "--debug"]\nenv = { A = "one" }\n');
  }

  test('a project’s args that replace the wrapper’s are given to the server inside a wrapper', async () => {
    const box = setUp();
    withProjectArguments(box);
    await box.fix('--yes', '--shared');
    expect(await winnerOf(box)).toMatchObject({
      invocation: 'mcptether wrap --name hub -- sh serve.sh --debug',
      env: ['A'],
    });
  });

  test('keeping the user layer takes the project’s other fields along', async () => {
    const box = setUp();
    withProjectArguments(box);
    await box.fix('--yes', '--shared', '--keep', 'user');
    expect(box.read('.codex/config.toml')).toBe('');
    expect(await winnerOf(box)).toMatchObject({ scope: 'user', supervisor: 'mcptether', env: ['A'] });
  });

  test('a layer that names no command is left, and the one that does is wrapped', async () => {
    const box = setUp();
    box.write('~/.codex/config.toml', `${codex(box.server)}\n${trustCodex(box)}`);
    const project = box.read(box.write('.codex/config.toml', '[mcp_servers.hub.env]\nA = "one"\n'));
    await box.fix('--yes', '--wrap');
    expect(box.read('.codex/config.toml')).toBe(project);
    expect(await winnerOf(box)).toMatchObject({ supervisor: 'mcptether', env: ['A'] });
  });

  test('keeping a layer that names no command gives it the one from below', async () => {
    const box = setUp();
    box.write('~/.codex/config.toml', `${codex(box.server)}\n${trustCodex(box)}`);
    box.write('.codex/config.toml', '[mcp_servers.hub]\ntool_timeout_sec = 9\n');
    await box.fix('hub', '--yes', '--shared', '--keep', 'project');
    expect(box.read('~/.codex/config.toml')).not.toContain('mcp_servers');
    expect(await winnerOf(box)).toMatchObject({ scope: 'project', invocation: box.server.join(' ') });
  });

  test('in OpenCode a project’s command that replaces a wrapped one is wrapped too', async () => {
    const box = setUp();
    box.write('~/.config/opencode/opencode.json', { mcp: { hub: { type: 'local', command: wrapLine(box.server) } } });
    box.write('opencode.json', { mcp: { hub: { type: 'local', command: [...box.server, '-v'] } } });
    await box.fix('--yes', '--shared');
    expect(innerOf(box.json('opencode.json').mcp.hub)).toEqual([...box.server, '-v']);
  });
});

test('an entry under another client’s key moves to the right one with its comments', async () => {
  const box = setUp();
  box.write('~/.codex/config.toml', codex(box.server).replace('mcp_servers', 'mcpServers'));
  box.write(`${APP_DATA}/Code/User/mcp.json`, commented('mcpServers')(box.server));
  await box.fix('--yes');
  expect(box.read('~/.codex/config.toml')).toBe(codex(box.server));
  expect(box.read(`${APP_DATA}/Code/User/mcp.json`)).toMatch(/"servers": \{\s+"hub": \{\s+.* \/\/ the hub/);
});

test('a file that several clients read is wrapped once, with advice for each', async () => {
  const box = setUp();
  box.claude({ approved: ['hub'] });
  box.write('~/.copilot/config.json', { trustedFolders: [box.project] });
  box.write('.mcp.json', { mcpServers: { hub: entryOf(box.server) } });
  expect(await box.fix('--wrap', '--shared', '--yes')).toMatch(/\/mcp reconnect hub.*\/mcp reload/);
  expect(innerOf(box.json('.mcp.json').mcpServers.hub)).toEqual(box.server);
});

test('an entry that another client runs is not removed', async () => {
  const box = setUp();
  box.claude({ user: box.wrapped(), approved: ['hub'] });
  box.write('~/.copilot/config.json', { trustedFolders: [box.project] });
  box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
  const output = await box.fix('--keep', 'user', '--shared', '--client', 'claude-code', '--yes');
  expect(output).toContain('Copilot CLI would lose hub, which it reads from .mcp.json');
  expect(innerOf(box.json('.mcp.json').mcpServers.hub)).toEqual(box.server);
});

describe('a whole command line in "command"', () => {
  test('is wrapped word by word for Cursor, which takes it apart', async () => {
    const box = setUp();
    box.write('~/.cursor/mcp.json', { mcpServers: { hub: { command: `node ${box.server[1]} --root "my files"` } } });
    await box.fix('--wrap', '--yes');
    expect(innerOf(box.json('~/.cursor/mcp.json').mcpServers.hub)).toEqual([
      'node',
      box.server[1],
      '--root',
      'my files',
    ]);
    expect(await box.problems()).toEqual([]);
  });

  test('is left for the user to correct where the client cannot start it', async () => {
    const box = setUp();
    const user = { command: `node ${box.server[1]}` };
    box.claude({ user });
    expect(await box.fix('--wrap', '--yes')).toContain('put the rest in "args"');
    expect(box.user()).toEqual(user);
  });
});
