// Claude Desktop, Cursor and VS Code while they run: stand-in processes, with logs in each app's own words.
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/model/causes/diagnose.js';
import { kill, scratch } from '../support/scratch.js';
import { APP_DATA, check, direct, starts, watching } from '../support/set-up.js';
import { appendLines, desktopLog, editorLine, startApp, underDisclaimer } from './support/app.js';

const NO_PROBE = ['--no-probe'];
const connectionOf = (found, name = 'hub') => found.server(name).connections[0];

describe('Claude Desktop', () => {
  const register = (box, hub) => box.write(`${APP_DATA}/Claude/claude_desktop_config.json`, { mcpServers: { hub } });
  const own = (text) => `${new Date().toISOString()} [hub] [info] ${text} { metadata: undefined }`;
  const shared = (text) => `${new Date().toISOString()} [info] [hub] ${text}`;
  const START = ['Initializing server...', 'Server started and connected successfully'];
  const END = [
    'Server transport closed',
    'Server transport closed unexpectedly, this is likely',
    'Server disconnected.',
  ];

  test('a command that is missing never connected, whatever the log first claims', async () => {
    const box = scratch();
    register(box, { command: 'no-such-server' });
    await startApp(box, 'claude-desktop');
    appendLines(desktopLog(box, 'mcp-server-hub.log'), [
      ...START.map(own),
      'Failed to spawn process: No such file or directory',
      ...END.map(own),
    ]);
    const found = await check(box, NO_PROBE);
    expect(found.finding('disconnected')).toMatchObject({
      cause: 'missing-command',
      message: expect.stringContaining('could not start it'),
      fix: 'Correct its command. Quit Claude Desktop and open it again.',
    });
    expect(found.events.map(({ kind }) => kind)).toEqual(['connect-failed']);
  });

  test.each([
    ['No such file or directory', /^Install the command,/],
    ['Permission denied', /^Make the command executable/],
  ])('the launcher\'s "%s" has its remedy', (why, remedy) => {
    expect(diagnose({ phase: 'start', error: `Failed to spawn process: ${why}` }).remedy).toMatch(remedy);
  });

  test("a crash before the handshake is named from the server's stderr, and not from the app's own dumps", async () => {
    const box = scratch();
    register(box, direct('hub'));
    await startApp(box, 'claude-desktop');
    appendLines(desktopLog(box, 'mcp-server-hub.log'), [
      ...START.map(own),
      "ModuleNotFoundError: No module named 'httpx'",
      `${new Date().toISOString()} [hub] [info] Using MCP server command: node with args and path: {`,
      "  metadata: { args: [ 'Error: listen EADDRINUSE' ] }",
      '} %o',
      ...END.map(own),
    ]);
    expect((await check(box, NO_PROBE)).finding('disconnected').cause).toBe('missing-module');
  });

  test.each([
    ['its own file', 'mcp-server-hub.log', own, '{"jsonrpc":"2.0","id":0,"result":{"private":"words"}}'],
    ['the shared file', 'mcp.log', shared, 'id=0 result'],
  ])('a first answer in %s is a connection, and a later close one death', async (_, name, line, answer) => {
    const box = scratch();
    const hub = direct('hub');
    register(box, hub);
    await startApp(box, 'claude-desktop', [hub]);
    appendLines(desktopLog(box, 'mcp-server-hub.log'), ['the server says hello']);
    const log = (...texts) => appendLines(desktopLog(box, name), texts.map(line));
    log(...START);
    expect(connectionOf(await check(box, NO_PROBE)).state).toBe('unverified');
    log(`Message from server: ${answer}`, `Message from server: ${answer}`);
    const connected = await check(box, NO_PROBE);
    expect(connectionOf(connected).state).toBe('ok');
    expect(connected.stdout).not.toContain('private');
    await kill(connected.server('hub').instances[0].pid);
    log(...END);
    const found = await check(box, NO_PROBE);
    expect(found.troubles).toEqual(['warning disconnected hub']);
    expect(found.events.map(({ kind }) => kind).filter((kind) => kind !== 'gone')).toEqual(['connected', 'closed']);
  });

  test.each([[[]], [['--pgroup', '--']]])('a stopped server below disclaimer %j is unresponsive', async (flags) => {
    const box = scratch();
    register(box, direct('hub'));
    await startApp(box, 'claude-desktop', [underDisclaimer(box, direct('hub', { MARK: box.path('starts') }), flags)]);
    await expect.poll(() => starts(box).length).toBe(1);
    const live = await watching(box, { probing: 'never' });
    await live.reaches('hub', 'up');
    process.kill(starts(box)[0].pid, 'SIGSTOP');
    await expect.poll(async () => (await check(box, NO_PROBE)).server('hub').state).toBe('unresponsive');
    await live.reaches('hub', 'unresponsive');
    process.kill(starts(box)[0].pid, 'SIGCONT');
    await live.reaches('hub', 'up');
  });
});

describe('Cursor 3', () => {
  const fsm = (change) => `[V2 FSM] connection:${change}: conn=a,auth=unknown -> conn=b,auth=unknown`;

  async function withLog(id, texts, { runs = false, file = '~/.cursor/mcp.json' } = {}) {
    const box = scratch();
    box.write(file, { mcpServers: { hub: direct('hub') } });
    await startApp(box, 'cursor', runs ? [direct('hub')] : []);
    appendLines(box.path(`${APP_DATA}/Cursor/logs/20260102T030405/mcp-server-${id}.log`), texts.map(editorLine));
    // A start from the command line leaves an empty session.
    box.write(`${APP_DATA}/Cursor/logs/20260102T040000/cli.log`, '');
    return check(box, NO_PROBE);
  }

  test.each([
    ['user-hub', '~/.cursor/mcp.json'],
    ['project-0-api-hub', '.cursor/mcp.json'],
  ])('the log of %s shows it connected', async (id, file) => {
    const found = await withLog(id, [fsm('connect_start'), fsm('connect_success')], { runs: true, file });
    expect(connectionOf(found)).toMatchObject({ state: 'ok', evidence: "The agent's log shows it connected." });
  });

  test('a failed start keeps the cause that is logged before it', async () => {
    const texts = [fsm('connect_start'), 'Connection failed: spawn npx ENOENT', fsm('connect_failure')];
    const found = await withLog('user-hub', texts);
    expect(found.finding('disconnected').cause).toBe('missing-command');
    expect(found.events.map(({ kind }) => kind)).toEqual(['connect-failed']);
  });

  test('a failed start with no cause is still one', async () => {
    const found = await withLog('user-hub', [fsm('connect_start'), fsm('connect_failure')]);
    expect(found.server('hub').state).toBe('failed');
  });

  test('a reload, and switching a server off, raise nothing', async () => {
    const reload = ['Starting new stdio process', 'Client closed for command', 'Found 3 tools'];
    const found = await withLog('user-hub', [...reload, 'stopped connection: user-hub', 'Client closed for command']);
    expect([found.troubles, found.events.map(({ kind }) => kind)]).toEqual([[], ['connected']]);
  });
});

describe('VS Code', () => {
  const START = ['Starting server hub', 'Connection state: Starting', 'Connection state: Running'];

  async function withLog(names, spelling, texts) {
    const box = scratch();
    const servers = Object.fromEntries(names.map((name) => [name, direct(name)]));
    box.write(`${APP_DATA}/Code/User/mcp.json`, { servers });
    await startApp(box, 'vscode');
    const file = `${APP_DATA}/Code/logs/20260102T030405/window1/mcpServer.mcp.config.usrlocal.${spelling}.log`;
    appendLines(box.path(file), [...START, ...texts].map(editorLine));
    return check(box, NO_PROBE);
  }

  test.each(['Error Process exited with code 3', 'Stopped'])('"%s" before the tools is a failed start', async (end) => {
    const texts = ["[server stderr] Error: Cannot find module 'zod'", `Connection state: ${end}`];
    expect((await withLog(['hub'], 'hub', texts)).finding('disconnected').cause).toBe('missing-module');
  });

  test.each([
    ['io.github.acme/hub', 'io.github.acmehub'],
    ['plugin:hub', 'pluginhub'],
  ])('the death of %s is found in its log, and the next call mends it', async (name, spelling) => {
    const texts = ['Discovered 3 tools', 'Connection state: Error Process exited with code null'];
    const found = await withLog([name], spelling, texts);
    expect(found.troubles).toEqual([`warning disconnected ${name}`]);
    expect(connectionOf(found, name)).toMatchObject({ mends: true, evidence: expect.stringContaining('next call') });
  });

  test('a log that two names would share speaks for neither', async () => {
    expect((await withLog(['a/b', 'ab'], 'ab', ['Connection state: Error spawn x ENOENT'])).troubles).toEqual([]);
  });

  test('a server that the user stopped raises nothing', async () => {
    const texts = ['Discovered 3 tools', 'Stopping server hub', 'Connection state: Stopped'];
    expect((await withLog(['hub'], 'hub', texts)).troubles).toEqual([]);
  });
});
