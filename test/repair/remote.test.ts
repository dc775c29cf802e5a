import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { handshake } from './support/handshake.js';
import { BEARER, remoteServer, TOKEN } from './support/remote-server.js';
import { setUp } from './support/set-up.js';

test('a remote entry is wrapped by name only, with its token out of the command line', async () => {
  const box = setUp();
  box.claude({ user: { type: 'http', url: await remoteServer(), headers: BEARER } });
  const original = box.read('~/.claude.json');
  expect(await box.fix('--wrap', '--yes')).toContain('mcptether fix hub --wrap');
  expect(box.read('~/.claude.json')).toBe(original);

  expect(await box.succeed(['fix', 'hub', '--wrap', '--yes'])).not.toContain(TOKEN);
  expect(box.user().args.join(' ')).not.toContain(TOKEN);
  expect(await handshake(box, box.user())).toBe('far');
  expect(await box.fix('hub', '--wrap', '--yes')).toContain('already wrapped');
  await box.undo();
  expect(box.read('~/.claude.json')).toBe(original);
});

test('a server that asks for a login is left alone', async () => {
  const box = setUp();
  const user = { type: 'http', url: await remoteServer() };
  box.claude({ user });
  expect(await box.succeed(['fix', 'hub', '--wrap', '--yes'])).toContain("needs the client's own OAuth login");
  expect(box.user()).toEqual(user);
});

const url = 'http://127.0.0.1:1/mcp';

test('wrapping every server says once why an entry with a login is left, and names no command that would refuse', async () => {
  const box = setUp();
  box.claude({ mcpServers: { hub: box.direct(), far: { type: 'http', url, oauth: { clientId: 'mine' } } } });
  const output = await box.fix('--wrap', '--yes');
  expect(output).toContain('✔ Wrap the user entry of hub');
  expect(output.match(/Left as it is far: It needs the client's own OAuth login/g)).toHaveLength(1);
  expect(output).not.toContain('fix far --wrap');
});

test.each([
  ['OAuth login', { url, oauth: { clientId: 'mine' } }],
  ['URL may hold a secret', { url: `${url}?api_key=${TOKEN}` }],
  ['helper would put a secret', { url, headersHelper: 'print-headers ${HOME}' }],
])('an entry is refused: %s', async (reason, fields) => {
  const box = setUp();
  box.claude({ user: { type: 'http', ...fields } });
  expect(await box.fix('hub', '--wrap', '--yes')).toContain(reason);
  expect(box.user()).toEqual({ type: 'http', ...fields });
});

test.each([
  [
    '~/.claude.json',
    'mcpServers',
    { type: 'sse', url, headers: { 'X-Key': '${KEY:-none}' }, headersHelper: 'get-headers' },
  ],
  ['~/.cursor/mcp.json', 'mcpServers', { url, headers: BEARER }],
  ['~/.gemini/settings.json', 'mcpServers', { httpUrl: url, headers: BEARER, excludeTools: ['drop'] }],
  ['~/.copilot/mcp-config.json', 'mcpServers', { type: 'http', url, tools: ['*'] }],
  ['~/.config/opencode/opencode.json', 'mcp', { type: 'remote', url, headers: BEARER, oauth: false }],
])('--unwrap restores a remote entry in %s', async (file, key, hub) => {
  const box = setUp();
  box.write(file, { [key]: { hub } });
  if (file.includes('gemini')) box.write('~/.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  expect(await box.fix('hub', '--wrap', '--yes')).toContain('✔ Wrap');
  expect(await box.problems()).toEqual([]);
  await box.fix('--unwrap', '--yes');
  expect(box.json(file)[key].hub).toEqual(hub);
});

test('Codex’s token variable reaches the server through the wrapper, and --unwrap restores it', async () => {
  const box = setUp();
  box.env.FAR_TOKEN = TOKEN;
  const original = `[mcp_servers.hub]\nurl = "${await remoteServer()}"\nbearer_token_env_var = "FAR_TOKEN"\nenv_http_headers = { X-Home = "HOME" }\n\n[mcp_servers.hub.http_headers]\nX-Team = "blue"\n`;
  const file = box.write('~/.codex/config.toml', original);
  expect(await box.fix('hub', '--wrap', '--yes')).toContain('✔ Wrap');
  const { hub } = parse(box.read(file)).mcp_servers;
  const passed = Object.fromEntries(hub.env_vars.map((name) => [name, box.env[name]]));
  expect(await handshake(box, { ...hub, env: { ...hub.env, ...passed } })).toBe('far');
  await box.fix('--unwrap', '--yes');
  expect(parse(box.read(file))).toEqual(parse(original));
});
