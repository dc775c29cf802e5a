import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { ADAPTERS } from '../../src/clients/adapters.js';
import { Files } from '../../src/files/files.js';
import { scratch } from '../support/scratch.js';

const adapter = (id) => ADAPTERS.find((one) => one.id === id);
const SERVICE = '--type=utility --utility-sub-type=node.mojom.NodeService';
const PLUGIN =
  '/Applications/Visual Studio Code.app/Contents/Frameworks/Code Helper (Plugin).app/Contents/MacOS/Code Helper (Plugin)';

test.each([
  ['/opt/codex/bin/codex -m mcp', 'codex interactive'],
  ['codex -c a=1 exec hello', 'codex headless'],
  ['codex app-server --listen unix:// --managed-daemon', 'codex unknown everywhere'],
  ['codex app-server daemon pid-update-loop'],
  ['codex mcp list'],
  ['codex --codex-run-as-apply-patch x'],
  ['codex-linux-sandbox --sandbox-policy x'],
  ['codex-code-mode-host'],
  ['node --max-old-space-size=4096 /usr/bin/gemini', 'gemini-cli interactive'],
  ['node /usr/lib/node_modules/@google/gemini-cli/bundle/gemini.js -p hi', 'gemini-cli headless'],
  ['node /usr/bin/gemini mcp list'],
  ['vim /usr/bin/gemini'],
  ['opencode --prompt mcp', 'opencode interactive'],
  ['/x/opencode.exe run hello', 'opencode headless'],
  ['opencode serve', 'opencode unknown everywhere'],
  ['opencode attach http://localhost:4096'],
  ['opencode x typescript-language-server --stdio'],
  ['opencode run /x/node_modules/pyright/dist/langserver.js --stdio'],
  ['/x/copilot-linux-x64/copilot', 'copilot-cli interactive'],
  ['copilot svc deploy'],
  ['/usr/bin/node /usr/bin/qwen -p hello', 'qwen-code headless'],
  ['node --expose-gc /usr/lib/node_modules/@qwen-code/qwen-code/cli.js', 'qwen-code interactive'],
  ['node /usr/bin/qwen mcp list'],
  ['ollama run qwen'],
  ['/x/cline/bin/.cline -v', 'cline interactive'],
  ['node /usr/bin/cline --yolo hello', 'cline headless'],
  ['/x/bin/cline --cline-hub-daemon --cwd /api', 'cline unknown everywhere'],
  ['cline hub start'],
  ['vim /src/cline'],
  [
    '/Applications/Windsurf.app/Contents/Resources/app/extensions/windsurf/bin/language_server_macos_arm --run_child',
    'windsurf interactive everywhere',
  ],
  ['/usr/bin/file /x/extensions/windsurf/bin/language_server_linux_x64'],
  ['/x/extensions/antigravity/bin/language_server_linux_x64'],
  ['/home/u/.local/zed.app/libexec/zed-editor zed-cli:///tmp/socket', 'zed interactive everywhere'],
  ['/Applications/Zed Preview.app/Contents/MacOS/zed', 'zed interactive everywhere'],
  ['/usr/libexec/zed-editor --crash-handler /tmp/zed-crash'],
  ['/usr/sbin/zed -F'],
  ['kiro-cli', 'kiro interactive'],
  ['/Applications/Kiro CLI.app/Contents/MacOS/kiro-cli-chat chat --no-interactive hi', 'kiro headless'],
  [
    '/Users/u/Library/Application Support/kiro-cli/bun /Users/u/Library/Application Support/kiro-cli/tui.js chat',
    'kiro interactive',
  ],
  [`/usr/share/kiro/kiro ${SERVICE} --inspect-port=0`, 'kiro interactive everywhere'],
  ['kiro-cli mcp list'],
  ['zsh (kiro-cli-term)'],
  ['/Applications/Claude.app/Contents/MacOS/Claude', 'claude-desktop interactive everywhere'],
  ['/Applications/Claude.app/Contents/Helpers/disclaimer /usr/bin/node hub.js'],
  ['/usr/bin/claude-desktop --type=renderer'],
  ['Cursor Helper: mcp-process', 'cursor interactive everywhere'],
  ['Cursor Helper (Plugin): extension-host (user) api [1-1]', 'cursor interactive everywhere'],
  ['Cursor Helper (Plugin): extension-host (retrieval) api [1-2]'],
  ['Cursor Helper: mcp-process      ', 'cursor interactive everywhere'],
  ['Cursor Helper: fileWatcher [1]'],
  [`${PLUGIN} ${SERVICE} --inspect-port=0`, 'vscode interactive everywhere'],
  [
    `/proc/self/exe ${SERVICE} --inspect-port=0 --user-data-dir=/home/u/.config/Code --x`,
    'vscode interactive everywhere',
  ],
  [`/proc/self/exe ${SERVICE} --inspect-port=0 --user-data-dir=/home/u/.config/Windsurf --x`],
  [`/usr/share/code/code ${SERVICE}`],
  ...[
    '/home/u/.vscode-server/cli/servers/Stable-1/server',
    '/home/u/.vscode-server-insiders/cli/servers/Insiders-1/server',
    '/home/u/.vscode/cli/servers/Stable-1/server',
    '/usr/lib/code-server/lib/vscode',
  ].flatMap((server) => [
    [`node ${server}/out/bootstrap-fork --type=extensionHost --transformURIs`, 'vscode interactive everywhere'],
    [`node ${server}/out/bootstrap-fork --type=fileWatcher`],
  ]),
  ['node /home/u/.cursor-server/bin/1/out/bootstrap-fork --type=extensionHost'],
  [`${PLUGIN} /x/htmlServerMain --node-ipc`],
])('%s', (line, expected?) => {
  const argv = line.split(' ');
  const found = ADAPTERS.flatMap(({ id, recognise }) => {
    const traits = recognise({ argv, name: basename(argv[0]) });
    return traits ? `${id} ${traits.mode}${traits.servesAllFolders ? ' everywhere' : ''}` : [];
  });
  expect(found).toEqual(expected ? [expected] : []);
});

test.each([
  [
    'claude-desktop',
    '2026-01-02T03:04:05.000Z [my hub] [info] Server transport closed unexpectedly, this is likely',
    { kind: 'closed' },
  ],
  [
    'claude-desktop',
    '2026-01-02T03:04:05.000Z [hub] [error] spawn uvx ENOENT {',
    { kind: 'connect-failed', text: 'spawn uvx ENOENT' },
  ],
  ['claude-desktop', '2026-01-02T03:04:05.000Z [hub] [info] Message from server: {"text":"spawn x ENOENT"}', undefined],
  [
    'vscode',
    '2026-01-02 03:04:05.000 [info] Discovered 3 tools',
    { kind: 'connected', at: new Date(2026, 0, 2, 3, 4, 5).getTime() },
  ],
  ['vscode', '2026-01-02 03:04:05.000 [info] Connection state: Running', undefined],
  ['vscode', '2026-01-02 03:04:05.000 [warning] [server stderr] Discovered 3 tools', { kind: 'stderr' }],
  ['cursor', '2026-01-02 03:04:05.000 [info] Client closed for command', { kind: 'closed' }],
  [
    'gemini-cli',
    "[2026-01-02T03:04:05.000Z] [ERROR] Error during discovery for MCP server 'hub': closed",
    { server: 'hub', text: 'closed' },
  ],
  [
    'opencode',
    'timestamp=2026-01-02T03:04:05.000Z level=WARN run=a1 message="MCP connection closed" server="my hub"',
    { kind: 'closed', server: 'my hub' },
  ],
  [
    'opencode',
    'timestamp=2026-01-02T03:04:05.000Z level=WARN run=a1 message="server unavailable" key=hub type=remote status=needs_auth',
    undefined,
  ],
])('%s logs %s', (id, line, expected) => {
  expect(adapter(id).logs.parse(line)).toEqual(expected && expect.objectContaining(expected));
});

function logsOf(box, id, others = []) {
  const agent = { project: box.project, process: { pid: 41, argv: [] } };
  const query = {
    host: { ...box.host, platform: 'linux' },
    files: new Files(),
    agent,
    others,
    servers: ['hub', 'my-hub'],
  };
  return adapter(id).logs.find(query);
}

test("each VS Code window's log goes to its own extension host", () => {
  const box = scratch();
  const [own] = [41, 410].map((pid) => {
    const folder = `~/.config/Code/logs/20260102T030405/window${pid}`;
    box.write(
      `${folder}/exthost/exthost.log`,
      `2026-01-02 03:04:05.000 [info] Extension host with pid ${pid} started\n`,
    );
    return box.write(`${folder}/mcpServer.mcp.config.ws0.hub.log`, '');
  });
  expect(logsOf(box, 'vscode', [{}])).toEqual([{ file: own, server: 'hub' }]);
});

test("Cursor's log goes to the longest name that fits", () => {
  const box = scratch();
  const file = box.write(
    '~/.config/Cursor/logs/1/window1/exthost/anysphere.cursor-mcp/MCP project-0-api-my-hub.log',
    '',
  );
  expect(logsOf(box, 'cursor')).toEqual([{ file, server: 'my-hub' }]);
});

test("OpenCode's shared log speaks only for an agent that is alone", () => {
  const box = scratch();
  const file = box.write('~/.local/share/opencode/log/opencode.log', '');
  expect([logsOf(box, 'opencode'), logsOf(box, 'opencode', [{}])]).toEqual([[{ file }], []]);
});
