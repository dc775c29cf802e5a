// The monitor and the repair against running clients.
import { describe, expect, onTestFinished, test } from 'vitest';
import { silentModel, startSession, witnesses } from '../clients/support/session.js';
import { CLI, isRunning, scratch } from '../support/scratch.js';
import { codex, codexThread } from './support/codex.js';
import { copilot } from './support/copilot.js';
import { gemini } from './support/gemini.js';
import { openCode } from './support/opencode.js';
import { startTerminal } from './support/tmux.js';

async function check(box) {
  const { stdout, stderr } = await box.mcptether(['check', '--json', '--no-probe']);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

const alarms = ({ findings }) => findings.filter(({ severity }) => severity !== 'info');

describe.each([codex, gemini, openCode, copilot])('$id', (client) => {
  test('is seen as one agent with its server, and raises no alarm', async () => {
    const box = scratch();
    const { entry, launches } = witnesses(box);
    client.user(box, { hub: entry('hub') });
    await startSession(box, client);

    const snapshot = await check(box);
    expect(snapshot.agents).toMatchObject([{ client: client.id, project: box.project, mode: 'headless' }]);
    expect(snapshot.servers).toMatchObject([
      {
        name: 'hub',
        client: client.id,
        state: 'up',
        instances: [{ pid: launches().at(-1).pid, agentPid: snapshot.agents[0].pid }],
      },
    ]);
    expect(alarms(snapshot)).toEqual([]);
  });

  test('connects to a server that fix has wrapped, which restart then replaces and undo unwraps', async () => {
    const box = scratch();
    const { entry, launches } = witnesses(box);
    const file = client.user(box, { hub: { ...entry('hub', 'an argument'), env: { T_KEPT: 'kept' } } });
    const before = box.read(file);
    expect(await box.mcptether(['fix', '--wrap', '--yes'])).toMatchObject({ code: 0 });
    const wrapped = box.read(file);

    const { offered } = await startSession(box, client);
    expect(offered.filter((name) => /hub.+alpha$/.test(name))).toHaveLength(1);
    const first = launches().at(-1);
    expect(first).toMatchObject({ args: entry('hub', 'an argument').args, env: { T_KEPT: 'kept' } });
    const snapshot = await check(box);
    expect(snapshot.servers).toMatchObject([{ state: 'up', instances: [{ supervisor: 'mcptether' }] }]);
    expect(alarms(snapshot)).toEqual([]);

    expect(await box.mcptether(['restart', 'hub'])).toMatchObject({ code: 0 });
    await expect.poll(() => isRunning(first.pid)).toBe(false);
    await expect
      .poll(async () => (await check(box)).servers[0].instances)
      .toMatchObject([{ state: 'up', restarts: 1 }]);

    // OpenCode adds a `$schema` line to a file that it loads.
    box.write(file, wrapped);
    expect(await box.mcptether(['undo', '--yes'])).toMatchObject({ code: 0 });
    expect(box.read(file)).toBe(before);
  });
});

test.each([openCode, copilot])('the log of $id says that a server failed to start', async (client) => {
  const box = scratch();
  client.user(box, { hub: { command: process.execPath, args: ['-e', 'process.exit(3)'] } });
  await startSession(box, client);
  await expect
    .poll(async () => (await check(box)).events)
    .toContainEqual(expect.objectContaining({ server: 'hub', source: 'client-log', kind: 'connect-failed' }));
});

test('Codex loses a killed server for good, and keeps working through the same kill behind wrap', async () => {
  const box = scratch();
  const { entry, args } = witnesses(box);
  const wrap = [CLI, 'wrap', '--name', 'wrapped', '--', process.execPath, ...args('wrapped')];
  codex.user(box, { bare: entry('bare'), wrapped: { command: process.execPath, args: wrap } });
  const thread = await codexThread(box);
  const pids = [Number(await thread.call('bare', 'alpha')), Number(await thread.call('wrapped', 'alpha'))];

  for (const pid of pids) process.kill(pid, 'SIGKILL');
  await expect.poll(() => pids.some(isRunning)).toBe(false);

  const successor = Number(await thread.call('wrapped', 'alpha'));
  expect(successor).not.toBe(pids[1]);
  expect(isRunning(successor)).toBe(true);
  expect(await thread.call('bare', 'alpha')).toMatch(/Transport closed/);
});

test("an interactive Codex's servers are found under its shared background server", async () => {
  const box = scratch();
  const { entry, launches } = witnesses(box);
  const { url, asked } = await silentModel();
  const file = codex.user(box, { hub: entry('hub') });
  // A `-c` flag would keep the session out of the shared server.
  const provider = `[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nwire_api = "responses"\n`;
  box.write(file, `model = "mock"\nmodel_provider = "mock"\n${box.read(file)}\n${provider}`);
  onTestFinished(() => {
    for (const name of ['daemon.pid', 'daemon-updater.pid']) {
      const { pid } = JSON.parse(box.read(`~/.codex/app-server-daemon/${name}`));
      if (isRunning(pid)) process.kill(pid, 'SIGKILL');
    }
  });
  startTerminal(box, [codex.program, 'hello']);
  await asked;

  const snapshot = await check(box);
  const daemon = snapshot.agents.find(({ project }) => project === null);
  expect(snapshot.servers).toMatchObject([
    { state: 'up', instances: [{ pid: launches().at(-1).pid, agentPid: daemon.pid }] },
  ]);
  expect(alarms(snapshot)).toEqual([]);
});
