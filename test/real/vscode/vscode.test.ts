// What the real VS Code does, against what mcptether says of it.
import { expect, test } from 'vitest';
import { appendLines, startApp } from '../../clients/support/app.js';
import { isRunning, kill, scratch } from '../../support/scratch.js';
import { APP_DATA, check, direct, watching, wrapped } from '../../support/set-up.js';
import { DATA, openEditor } from './editor.js';

const OPTIONS = ['--client', 'vscode', '--trust-project', '--no-probe'];

/** The environment for a server whose one tool is named for it. VS Code calls a read-only tool without asking. */
function offering(box, tag) {
  const tool = { name: tag, description: tag, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } };
  return { TOOLS_FILE: box.write(`~/tools/${tag}.json`, [tool]) };
}

const entries = (box, tags) =>
  Object.fromEntries(Object.entries(tags).map(([name, tag]) => [name, direct(tag, offering(box, tag))]));

const tagOf = (tool) => tool.split('_').at(-1);

/** Starts every server, as often as it takes for VS Code to have read all its files and to offer these tools. */
async function untilOffered(editor, tags) {
  await expect
    .poll(async () => {
      await editor.command('workbench.mcp.startServer', '*', { autoTrustChanges: true });
      return (await editor.tools()).map(tagOf).sort();
    })
    .toEqual(tags.toSorted());
}

const toolFor = async (editor, tag) => (await editor.tools()).find((tool) => tagOf(tool) === tag);

/** The tags of the entries that mcptether takes to be active. */
async function activeTags(box) {
  const { servers } = await check(box, OPTIONS);
  const active = servers.flatMap(({ registrations }) => registrations).filter(({ state }) => state === 'active');
  return active.map((registration) => /mcp-server\.mjs (\w+)/.exec(JSON.stringify(registration))[1]).sort();
}

test('the entries that mcptether calls active are those whose tools VS Code offers', async () => {
  const box = scratch();
  const discovery = { copilot: true, 'claude-desktop': true, 'cursor-global': true, 'cursor-workspace': true };
  box.write('.vscode/mcp.json', { servers: entries(box, { One: 'workspace1' }) });
  box.write('.mcp.json', { mcpServers: entries(box, { one: 'shared1', two: 'shared2' }) });
  box.write('.cursor/mcp.json', { mcpServers: entries(box, { two: 'cursorproject2', three: 'cursorproject3' }) });
  box.write(`${DATA}/User/mcp.json`, { servers: entries(box, { three: 'user3', four: 'user4', five: 'user5' }) });
  box.write(`${DATA}/User/settings.json`, {
    'chat.mcp.discovery.enabled': discovery,
    mcp: { servers: entries(box, { four: 'settings4' }) },
  });
  box.write(`${APP_DATA}/Claude/claude_desktop_config.json`, {
    mcpServers: entries(box, { five: 'desktop5', six: 'desktop6' }),
  });
  box.write('~/.copilot/mcp-config.json', { mcpServers: entries(box, { six: 'copilot6', seven: 'copilot7' }) });
  box.write('~/.cursor/mcp.json', { mcpServers: entries(box, { seven: 'cursor7', eight: 'cursor8' }) });
  box.write(`${DATA}/Machine/settings.json`, { mcp: { servers: entries(box, { nine: 'machine9' }) } });
  box.write('.vscode/settings.json', { mcp: { servers: entries(box, { ten: 'projectsettings10' }) } });

  const predicted = await activeTags(box);
  expect(predicted).toHaveLength(9);
  await untilOffered(await openEditor(box), predicted);
  // VS Code has moved the servers of the settings by now.
  expect(await activeTags(box)).toEqual(predicted);
});

test('with collisionBehavior "suffix", only an exact name in its own files is hidden', async () => {
  const box = scratch();
  box.write('.vscode/mcp.json', { servers: entries(box, { hub: 'workspace' }) });
  box.write('.mcp.json', { mcpServers: entries(box, { hub: 'shared' }) });
  box.write(`${DATA}/User/mcp.json`, { servers: entries(box, { hub: 'user', Hub: 'capital' }) });
  box.write(`${DATA}/User/settings.json`, { 'chat.mcp.collisionBehavior': 'suffix' });
  expect(await activeTags(box)).toEqual(['capital', 'shared', 'workspace']);
  await untilOffered(await openEditor(box), ['capital', 'shared', 'workspace']);
});

test('its servers are found below the extension host; a death lasts until the next call, or not at all under wrap', async () => {
  const box = scratch();
  box.write('.vscode/mcp.json', { servers: entries(box, { hub: 'hub' }) });
  box.write(`${DATA}/User/mcp.json`, { servers: { kept: wrapped('kept', offering(box, 'kept')) } });
  const editor = await openEditor(box);
  await untilOffered(editor, ['hub', 'kept']);
  const [hub, kept] = [await toolFor(editor, 'hub'), await toolFor(editor, 'kept')];
  const live = await watching(box, { trustProject: true });
  const isServedBy = (pid) =>
    expect
      .poll(() => live.server('hub'))
      .toMatchObject({ instances: [{ pid, agentPid: editor.pid }], connections: [{ state: 'ok' }] });

  const first = await editor.call(hub);
  await isServedBy(first);
  expect(live.monitor.snapshot().agents).toMatchObject([{ client: 'vscode', pid: editor.pid }]);
  expect(live.troubles()).toEqual([]);

  // A death just after a probe would be put down to that probe.
  await live.pass(60_000);
  await kill(first);
  await expect.poll(() => live.server('hub').connections).toMatchObject([{ state: 'broken', mends: true }]);
  expect(live.troubles()).toEqual(['warning disconnected hub']);
  const second = await editor.call(hub);
  expect(isRunning(second)).toBe(true);
  await isServedBy(second);
  expect(live.troubles()).toEqual([]);

  await kill(await editor.call(kept));
  await expect.poll(() => live.server('kept').instances).toMatchObject([{ state: 'up', restarts: 1 }]);
  expect(isRunning(await editor.call(kept))).toBe(true);
  await expect.poll(() => live.server('kept').connections).toMatchObject([{ agentPid: editor.pid, state: 'ok' }]);
});

test("its logs, laid out as a desktop window's, tell what happened to each server", async () => {
  const box = scratch();
  const servers = {
    ...entries(box, { 'io.acme/hub:dev': 'killed', stopped: 'stopped' }),
    missing: { command: 'no-such-server' },
    crashing: direct('crashing', { SAY: "Error: Cannot find module 'zod'", DIE: '3' }),
    quitting: direct('quitting', { DIE: '0' }),
  };
  box.write('.vscode/mcp.json', { servers });
  // The browser keeps the real window's logs, so they are copied to a stand-in that began before it.
  const desktop = scratch();
  desktop.write('.vscode/mcp.json', { servers });
  const standIn = await startApp(desktop, 'vscode');
  const window = desktop.path(`${APP_DATA}/Code/logs/20260102T030405/window1`);
  appendLines(`${window}/exthost/exthost.log`, [`Extension host with pid ${standIn} started`]);

  const editor = await openEditor(box);
  await untilOffered(editor, ['killed', 'stopped']);
  await kill(await editor.call(await toolFor(editor, 'killed')));
  await editor.command('workbench.mcp.stopServer', 'mcp.config.ws0.stopped');
  const hasEnded = (text) => /Connection state: (?:Error|Stopped)/.test(text.split('Starting server').at(-1));
  await expect.poll(async () => Object.values(await editor.logs()).filter(hasEnded).length).toBe(5);
  for (const [name, text] of Object.entries(await editor.logs())) appendLines(`${window}/${name}`, [text]);

  const found = await check(desktop, OPTIONS);
  const connection = (name) => found.server(name).connections.find(({ agentPid }) => agentPid === standIn);
  expect(connection('io.acme/hub:dev')).toMatchObject({ state: 'broken', mends: true });
  expect(connection('stopped')).toBeUndefined();
  expect(connection('missing').evidence).toMatch(/could not start it.*no-such-server ENOENT/);
  expect(connection('crashing').evidence).toMatch(/could not start it.*missing module/);
  expect(connection('quitting').evidence).toMatch(/could not start it/);
});
