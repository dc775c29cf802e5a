// Repairs of entries in a client's own form, and of those that a client may refuse once they are changed.
import { expect, test } from 'vitest';
import { handshake } from './support/handshake.js';
import { BEARER, TOKEN } from './support/remote-server.js';
import { innerOf, setUp, wrapLine } from './support/set-up.js';

const CLINE = '~/.cline/data/settings/cline_mcp_settings.json';
const WINDSURF = '~/.codeium/windsurf/mcp_config.json';
const ZED = '~/.config/zed/settings.json';
const url = 'http://127.0.0.1:1/mcp';
const older = ([path, ...args], env?) => ({ command: { path, args, env } });

test.each([
  [CLINE, { transport: { type: 'streamableHttp', url, headers: BEARER }, timeout: 9 }],
  [CLINE, { transport: { type: 'sse', url } }],
  [CLINE, { type: 'streamableHttp', url, headers: BEARER }],
  [CLINE, { transportType: 'http', url }],
  [CLINE, { url }],
  [WINDSURF, { serverUrl: url, headers: BEARER }],
  [WINDSURF, { url }],
  [ZED, { url, headers: BEARER }],
  ['~/.kiro/settings/mcp.json', { url, headers: BEARER, disabledTools: ['drop'] }],
  ['~/.qwen/settings.json', { httpUrl: url, headers: BEARER }],
  ['~/.qwen/settings.json', { url }],
])('in %s, the remote entry %j is wrapped and unwrapped', async (file, hub) => {
  const box = setUp();
  const key = file === ZED ? 'context_servers' : 'mcpServers';
  box.write(file, { [key]: { hub } });
  const preview = await box.fix('hub', '--wrap', '--yes');
  expect(preview).toContain('✔ Wrap');
  expect(preview).toContain(`"${url}"`);
  expect(preview).not.toContain(TOKEN);
  const { servers, findings } = await box.check('--no-probe');
  expect(servers[0].registrations).toMatchObject([{ state: 'active', supervisor: 'mcptether' }]);
  expect(findings.filter(({ severity }) => severity !== 'info')).toEqual([]);
  await box.fix('--unwrap', '--yes');
  expect(box.json(file)[key].hub).toEqual(hub);
});

test('the preview of a nested entry shows its command and hides its variables, and the result starts', async () => {
  const box = setUp();
  box.write(CLINE, {
    mcpServers: { hub: { transport: { type: 'stdio', ...box.direct({ env: { A: 'plain words' } }) } } },
  });
  const preview = await box.fix('--wrap', '--yes');
  expect(preview).toContain(`- "command": "${box.server[0]}"`);
  expect(preview).not.toContain('plain words');
  expect(await handshake(box, box.json(CLINE).mcpServers.hub.transport)).toBeDefined();
});

test('keeping one scope carries variables from one form to the other', async () => {
  const box = setUp();
  box.write(ZED, { context_servers: { hub: older(wrapLine(box.server), { A: 'one' }) } });
  box.write('.zed/settings.json', { context_servers: { hub: box.direct({ env: { B: 'two' } }) } });
  await box.fix('--keep', 'user', '--shared', '--trust-project', '--yes');
  expect(box.json(ZED).context_servers.hub).toEqual(older(wrapLine(box.server), { A: 'one', B: 'two' }));
  expect(box.json('.zed/settings.json').context_servers).toEqual({});
});

test.each([
  ['an extension of Zed supplies its command', () => ({ settings: {} })],
  ['on the other machine', (box) => box.direct({ remote: true })],
])('a server of Zed is not wrapped when %s', async (reason, entry) => {
  const box = setUp();
  const original = box.read(box.write(ZED, { context_servers: { hub: entry(box) } }));
  expect(await box.fix('hub', '--wrap', '--yes')).toContain(reason);
  expect(box.read(ZED)).toBe(original);
});

test("Windsurf's servers are wrapped only on request, since a team's allow-list would refuse them", async () => {
  const box = setUp();
  box.write(WINDSURF, { mcpServers: { hub: box.direct() } });
  expect(await box.fix('--production', '--yes')).toMatch(/allow-list.*Add --wrap/);
  expect(box.json(WINDSURF).mcpServers.hub).toEqual(box.direct());
  expect(await box.fix('--wrap', '--yes')).toContain('allow-list');
  expect(innerOf(box.json(WINDSURF).mcpServers.hub)).toEqual(box.server);
});

test('a repair of .mcp.json for Claude Code says that Qwen Code will ask again, and never takes its server', async () => {
  const box = setUp();
  box.claude({ user: box.direct(), approved: ['hub'] });
  box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
  box.write('~/.qwen/settings.json', {});
  box.write('~/.qwen/mcpApprovals.json', { [box.project]: { hub: { status: 'approved' } } });
  expect(await box.fix('hub', '--client', 'claude-code', '--keep', 'user', '--shared', '--yes')).toContain(
    'Qwen Code would lose hub',
  );
  expect(await box.fix('--wrap', '--shared', '--yes')).toContain('will ask you to approve it again');
  expect(innerOf(box.json('.mcp.json').mcpServers.hub)).toEqual(box.server);
});

test("a server in the file that Cline's manual names is moved to the one that it reads", async () => {
  const box = setUp();
  box.write(CLINE, { mcpServers: {} });
  box.write('~/.cline/mcp.json', { mcpServers: { hub: box.direct() } });
  expect(await box.problems()).toEqual(['ignored-location']);
  await box.fix('--yes');
  expect(box.json(CLINE).mcpServers.hub).toEqual(box.direct());
});
