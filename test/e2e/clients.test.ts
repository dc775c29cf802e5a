// Several clients in one home.
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { APP_DATA, check, direct, register, SERVER, starts } from '../support/set-up.js';

test('one invocation in four clients is four rows, no conflict and one probe', async () => {
  const box = scratch();
  const mcpServers = { hub: direct('hub', { MARK: box.path('starts') }) };
  register(box, { user: mcpServers });
  for (const file of ['~/.gemini/settings.json', '~/.copilot/mcp-config.json']) box.write(file, { mcpServers });
  const { command, args, env } = mcpServers.hub;
  box.write('~/.config/opencode/opencode.json', {
    mcp: { hub: { type: 'local', command: [command, ...args], environment: env } },
  });
  const found = await check(box, ['--trust-project']);
  expect([found.servers.map(({ tools }) => tools.offered.length), starts(box).length]).toEqual([[3, 3, 3, 3], 1]);
  expect(found.finding('scope-conflict')).toBeUndefined();
});

test('an entry that VS Code passes over but Claude Code runs is no conflict, and fix does not take it away', async () => {
  const box = scratch();
  register(box);
  box.write(`${APP_DATA}/Code/User/settings.json`, {});
  box.write('.vscode/mcp.json', { servers: { hub: direct('editor') } });
  const shared = box.read(box.write('.mcp.json', { mcpServers: { hub: direct('agent') } }));
  expect((await check(box, ['--trust-project', '--no-probe'])).finding('scope-conflict')).toBeUndefined();
  const { stdout } = await box.mcptether(['fix', 'hub', '--keep', 'project', '--shared', '--yes', '--trust-project']);
  expect([box.read('.mcp.json'), stdout]).toEqual([shared, expect.stringContaining('Claude Code would lose hub')]);
});

test('a variable that the shell has and the client withholds is named', async () => {
  const box = scratch();
  const script = box.write(
    '~/needs.sh',
    `#!/bin/sh\n: "\${HUB_REGION:?}"\nexec ${process.execPath} ${SERVER}\n`,
    0o755,
  );
  box.write(`${APP_DATA}/Claude/claude_desktop_config.json`, { mcpServers: { hub: { command: script } } });
  const { fix } = (await check(box, [], { env: { HUB_REGION: 'north' } })).finding('probe-failed');
  expect(fix).toMatch(/^Your shell has HUB_REGION, but this client does not pass it on/);
});

test('a wrap line without its name is not wrapped again', async () => {
  const box = scratch();
  const before = box.read(
    register(box, { user: { hub: { command: 'mcptether', args: ['wrap', '--', 'node', SERVER] } } }),
  );
  const { stdout } = await box.mcptether(['fix', '--wrap', '--yes']);
  expect([box.read('~/.claude.json'), stdout]).toEqual([before, expect.stringContaining('Add "--name", "hub"')]);
});

test.each([
  ['~/.gemini/settings.json', 'mcpServers', 512, 'warning'],
  ['~/.cursor/mcp.json', 'mcpServers', 80, 'info'],
  [`${APP_DATA}/Code/User/mcp.json`, 'servers', 128, 'info'],
])('the tools of all servers in %s count towards its limit', async (file, key, limit, severity) => {
  const box = scratch();
  const offering = async (tools) => {
    box.write(file, { [key]: { few: direct('few'), many: direct('many', { TOOLS: String(tools - 3) }) } });
    return (await check(box, ['--trust-project'])).finding('tool-limit');
  };
  expect(await offering(limit)).toBeUndefined();
  expect(await offering(limit + 1)).toMatchObject({
    severity,
    message: expect.stringMatching(`is offered ${limit + 1} tools, and .* at most ${limit}`),
  });
});

test('a tool that the client is told to hide is named with its rule, and does not count towards the limit', async () => {
  const box = scratch();
  const hub = { ...direct('hub', { TOOLS: '513' }), excludeTools: ['tool_7'] };
  box.write('~/.gemini/settings.json', { mcpServers: { hub } });
  const found = await check(box, ['--trust-project']);
  expect(found.finding('tool-hidden')).toMatchObject({
    severity: 'info',
    tools: ['tool_7'],
    message: expect.stringContaining('excludeTools'),
  });
  expect([found.finding('tool-limit'), found.code]).toEqual([undefined, 0]);
});
