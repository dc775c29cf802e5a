// The demo's scripted agent. It leaves the session file and the logs that Claude Code does, and like it never
// restarts a server that dies. Unlike it, it reconnects by itself when an entry changes, to stand in for `/mcp reconnect`.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { logFolder } from '../clients/claude-code/log-files.js';
import { resolve } from '../clients/claude-code/resolve.js';
import { invocationKey } from '../clients/discovery.js';
import { Files } from '../files/files.js';
import type { Host } from '../model/host.js';
import type { StdioLaunch } from '../model/launch.js';
import { StdioClient } from './stdio-client.js';
import { DEMO_TOOLS } from './tools.js';

const TICK_MS = 500;
/**
 * When each server crashes. The first two crashes are over two seconds apart, so that the monitor does not group them
 * as one incident, and `browser` crashes too seldom to count as a crash loop.
 */
const CRASHES = { 'agent-hub': (tick: number) => tick === 3, browser: (tick: number) => tick % 180 === 9 };
const SCRIPT_END_TICK = 11;

const [home = ''] = process.argv.slice(2);
const host: Host = {
  name: 'demo',
  home,
  cwd: process.cwd(),
  env: { ...process.env },
  platform: process.platform,
  root: home,
  now: Date.now,
};
const sessionId = randomUUID();
const logName = `${new Date().toISOString().replace(/[:.]/g, '-')}.jsonl`;
const files = new Files();
const connections = new Map<string, { readonly entry: string; readonly connection: StdioClient }>();

function log(server: string, debug: string): void {
  const folder = logFolder(host, host.cwd, server);
  mkdirSync(folder, { recursive: true });
  appendFileSync(
    join(folder, logName),
    `${JSON.stringify({ debug, timestamp: new Date().toISOString(), sessionId, cwd: host.cwd })}\n`,
  );
}

async function connect(name: string, launch: StdioLaunch): Promise<void> {
  const before = connections.get(name);
  if (before?.entry === invocationKey(launch)) return;
  if (before) log(name, 'Sending SIGINT to MCP server process');
  await before?.connection.close();
  log(name, 'Starting connection with timeout of 30000ms');
  const connection = new StdioClient(launch);
  connections.set(name, { entry: invocationKey(launch), connection });
  log(
    name,
    (await connection.open())
      ? 'Successfully connected (transport: stdio)'
      : 'Connection failed (CONNECTION_CLOSED): Connection closed',
  );
}

async function connectAll(): Promise<void> {
  const { entries } = resolve({ host, files, project: host.cwd, trustProject: false });
  await Promise.all(
    entries.flatMap(({ name, state, launch }) =>
      state === 'active' && launch?.transport === 'stdio' ? connect(name, launch) : [],
    ),
  );
}

/** The ticks are counted from when the demo writes to our stdin. */
let hasStarted = false;

async function runScript(signal: AbortSignal): Promise<void> {
  await connectAll();
  for (let tick = 0; !signal.aborted; tick += hasStarted ? 1 : 0) {
    if (files.changed()) await connectAll();
    for (const [name, { connection }] of connections) {
      const crash = Object.entries(CRASHES).some(([server, isDue]) => server === name && isDue(tick));
      if (crash || tick % 4 === 1)
        void connection.request('tools/call', { name: DEMO_TOOLS[name]?.[0], arguments: { crash } });
    }
    if (tick === SCRIPT_END_TICK) process.stdout.write('finished\n');
    await delay(TICK_MS, undefined, { signal }).catch(() => undefined);
  }
}

// The demo holds our stdin, so it closes however the demo ends, even by SIGKILL.
const stop = new AbortController();
process.stdin.on('close', () => stop.abort()).on('data', () => (hasStarted = true));
process.stdout.on('error', () => stop.abort());
process.title = 'claude';
mkdirSync(join(home, '.claude', 'sessions'), { recursive: true });
writeFileSync(
  join(home, '.claude', 'sessions', `${process.pid}.json`),
  JSON.stringify({ pid: process.pid, sessionId, cwd: host.cwd, entrypoint: 'cli' }),
);
void runScript(stop.signal).finally(async () => {
  await Promise.all([...connections.values()].map(({ connection }) => connection.close()));
  // Remove the home only if its name shows that the demo made it.
  if (/\/mcptether-demo-\w+$/.test(home)) rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  process.stdin.destroy();
});
