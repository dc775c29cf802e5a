// Claude Code as its documentation describes it on a Mac: the desktop app's Code tab, and managed settings.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeCode } from '../../../src/clients/claude-code/adapter.js';
import { startAgent } from '../../support/agent.js';
import { kill, scratch } from '../../support/scratch.js';
import { APP_DATA, check, direct, register, watching } from '../../support/set-up.js';
import { startApp } from '../support/app.js';
import { look } from '../support/look.js';

const APP = 'Library/Application Support/Claude';
const COPY = `/Users/u/${APP}/claude-code/2.1.325/485f/claude.app/Contents/MacOS/claude`;
const onMac = (box, options) => look(box, { client: 'claude-code', platform: 'darwin', trust: true, ...options });

test("the app's own copy is an agent", () => {
  const argv = [COPY, '--output-format', 'stream-json'];
  expect(claudeCode.recognise({ argv, name: 'x' })).toMatchObject({ mode: 'headless' });
});

test("in the Code tab the app's entry wins, and the user's beats the project's", () => {
  const box = scratch();
  box.write(`~/${APP}/claude_desktop_config.json`, { mcpServers: { hub: direct('app'), chat: direct('app') } });
  box.write('.mcp.json', { mcpServers: { hub: direct('project'), docs: direct('project') } });
  register(box, { local: { hub: direct('local') }, user: { docs: direct('user') } });
  const winners = (argv) => ['hub', 'docs', 'chat'].map((name) => onMac(box, { argv }).winner(name)?.launch.args[1]);
  expect(winners([COPY])).toEqual(['app', 'user', 'app']);
  expect(winners(['claude', COPY])).toEqual(['local', 'project', undefined]);
});

function withCodeTab(box) {
  box.write(`${APP_DATA}/Claude/claude_desktop_config.json`, { mcpServers: { hub: direct('app') } });
  register(box, { user: { docs: direct('docs') } });
  return startAgent(box, { argv0: COPY });
}

test("a server that the app runs for a session is one row, the app's, and raises nothing", async () => {
  const box = scratch();
  const app = await startApp(box, 'claude-desktop', [direct('app')]);
  const session = withCodeTab(box);
  await session.connect('docs', direct('docs'));
  const live = await watching(box);
  await live.pass(60_000);
  session.log('hub', "Tool 'search' completed successfully in 5ms");
  await live.pass(60_000);
  await live.pass(60_000);
  const rows = live.monitor.snapshot().servers.filter(({ name }) => name === 'hub');
  expect(rows).toMatchObject([
    { client: 'claude-desktop', sharedWith: ['claude-code'], instances: [{ agentPid: app }] },
  ]);
  expect([...live.everRaised]).toEqual([]);
});

test("an app's server that the session runs itself is followed like any other", async () => {
  const box = scratch();
  const session = withCodeTab(box);
  const pid = await session.connect('hub', direct('app'));
  const live = await watching(box);
  await expect.poll(() => live.server('hub').connections).toMatchObject([{ agentPid: session.pid, state: 'ok' }]);
  await kill(pid);
  await expect.poll(() => live.server('hub').connections).toMatchObject([{ state: 'broken' }]);
});

test("fix never takes from the terminal an entry that the app's hides in the Code tab", async () => {
  const box = scratch();
  const session = withCodeTab(box);
  register(box, { user: { hub: direct('user') } });
  await session.connect('hub', direct('app'));
  const files = () => [box.read('~/.claude.json'), box.read(`${APP_DATA}/Claude/claude_desktop_config.json`)];
  const before = files();
  const { fix } = (await check(box, ['--no-probe'])).finding('scope-conflict');
  expect(fix).toMatch(/take it out of ~.*claude_desktop_config\.json/);
  await box.mcptether(['fix', '--yes', '--keep', 'user']);
  expect(files()).toEqual(before);
});

test('managed settings are read from /Library, with their drop-ins', () => {
  const box = scratch();
  const folder = join(box.host.root, 'Library/Application Support/ClaudeCode');
  const remote = (path) => ({ type: 'http', url: `http://127.0.0.1:1/${path}` });
  register(box, { user: { hub: direct('hub') } });
  box.write(`${folder}/managed-settings.json`, { managedMcpServers: { wiki: remote('base') } });
  box.write(`${folder}/managed-settings.d/10-team.json`, {
    deniedMcpServers: [{ serverName: 'hub' }],
    managedMcpServers: { wiki: remote('team') },
    mcpServers: { stray: direct('stray') },
  });
  const found = onMac(box);
  expect([found.states('hub'), found.states('stray')]).toEqual([['user disabled'], ['managed ignored']]);
  expect(found.winner('wiki').launch.url).toMatch(/team$/);
});

test.each(['', 'ada/'])('a managed profile in Managed Preferences/%s is said to be unread', (user) => {
  const box = scratch();
  const file = box.write(
    `${box.host.root}/Library/Managed Preferences/${user}com.anthropic.claudecode.plist`,
    'bplist00',
  );
  expect(onMac(box, { env: { USER: 'ada' } }).said).toMatchObject([{ file, severity: 'info' }]);
});
