import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { Monitor } from '../../src/monitor/monitor.js';
import { CLI, ROOT } from './scratch.js';

export const SERVER = join(ROOT, 'test/support/mcp-server.mjs');
export const APP_DATA = process.platform === 'darwin' ? '~/Library/Application Support' : '~/.config';

/** An entry for the test server. The tag tells its process from that of another entry. */
export const direct = (tag, env) => ({ command: process.execPath, args: [SERVER, tag], env });

export const wrapped = (name, env) => ({
  command: process.execPath,
  args: [CLI, 'wrap', '--name', name, '--', process.execPath, SERVER, name],
  env,
});

/** Writes `~/.claude.json`. The rest of the options go in the project's record, which is trusted unless they say not. */
export function register(box, { user = {}, local = {}, ...record } = {}) {
  return box.write('~/.claude.json', {
    mcpServers: user,
    projects: { [box.project]: { hasTrustDialogAccepted: true, mcpServers: local, ...record } },
  });
}

/** Writes the definitions of these tools, for `TOOLS_FILE`. Returns the path. */
export function offerTools(box, ...names) {
  return box.write(
    'tools.json',
    names.map((name) => ({ name, inputSchema: { type: 'object' } })),
  );
}

/** Each start of a server whose `MARK` is this file. */
export const starts = (box, file = 'starts') =>
  existsSync(box.path(file))
    ? box
        .read(file)
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Errors and warnings, as `severity rule server`. */
const troubles = ({ findings }) =>
  findings
    .filter(({ severity }) => severity !== 'info')
    .map(({ severity, rule, server }) => `${severity} ${rule} ${server ?? '-'}`);

/** Runs the built `check --json`. */
export async function check(box, args = [], options = {}) {
  const { code, stdout, stderr } = await box.mcptether(['check', '--json', ...args], options);
  expect(stderr).toBe('');
  const snapshot = JSON.parse(stdout);
  return {
    ...snapshot,
    code,
    stdout,
    troubles: troubles(snapshot),
    /** A desktop app belongs to no home, so `agents` may have one that another test or the user is running. */
    projectAgents: snapshot.agents.filter(({ project }) => project !== null),
    server: (name) => snapshot.servers.find((server) => server.name === name),
    finding: (rule) => snapshot.findings.find((finding) => finding.rule === rule),
  };
}

export const monitorOptions = (box, options) => ({
  host: box.host,
  projects: [box.project],
  followAgents: true,
  clients: [],
  servers: [],
  trustProject: false,
  production: false,
  probing: 'paced',
  gate: false,
  timeoutMs: 40_000,
  ...options,
});

/** A live monitor in this process. Its clock can be moved forward. */
export async function watching(box, options = {}) {
  let ahead = 0;
  const host = { ...box.host, now: () => Date.now() + ahead };
  const monitor = new Monitor(monitorOptions(box, { host, ...options }));
  const everRaised = new Set();
  monitor.subscribe(() => {
    for (const trouble of troubles(monitor.snapshot())) everRaised.add(trouble);
  });
  onTestFinished(() => monitor.close());
  await monitor.poll();
  monitor.watch();
  const server = (name) => monitor.snapshot().servers.find((one) => one.name === name);
  return {
    monitor,
    server,
    everRaised,
    troubles: () => troubles(monitor.snapshot()),
    finding: (rule) => monitor.snapshot().findings.find((finding) => finding.rule === rule),
    events: (kind) => monitor.snapshot().events.filter((event) => event.kind === kind),
    reaches: (name, state) => expect.poll(() => server(name)?.state).toBe(state),
    lists: (name, amount) => expect.poll(() => server(name)?.tools?.offered.length).toBe(amount),
    /** Moves the clock, and waits for whatever that makes due. */
    async pass(ms) {
      await monitor.poll({ thorough: true });
      ahead += ms;
      await monitor.poll({ thorough: true });
      await monitor.probesFinished();
      await monitor.poll({ thorough: true });
    },
  };
}

/** Waits until a new process would get a later start time than any so far. On macOS those are whole seconds. */
export async function nextStartTime() {
  if (process.platform === 'darwin') await delay(1300);
}
