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
import { Connection } from './connection.js';
import { DEMO_TOOLS } from './tools.js';

const BEAT_MS = 500;
/** Apart by more than an incident's two seconds, and the second too rare to be a crash loop. */
const CRASHES = { 'agent-hub': (beat: number) => beat === 3, browser: (beat: number) => beat % 180 === 9 };
const PLAYED_AT_BEAT = 11;

const [home = ''] = process.argv.slice(2);
const host: Host = {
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
const connections = new Map<string, { readonly entry: string; readonly connection: Connection }>();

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
  const connection = new Connection(launch);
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

async function play(signal: AbortSignal): Promise<void> {
  await connectAll();
  for (let beat = 1; !signal.aborted; beat += 1) {
    if (files.changed()) await connectAll();
    for (const [name, { connection }] of connections) {
      const crash = Object.entries(CRASHES).some(([victim, due]) => victim === name && due(beat));
      if (crash || beat % 4 === 0)
        void connection.request('tools/call', { name: DEMO_TOOLS[name]?.[0], arguments: { crash } });
    }
    if (beat === PLAYED_AT_BEAT) process.stdout.write('played\n');
    await delay(BEAT_MS, undefined, { signal }).catch(() => undefined);
  }
}

// The demo holds our stdin, so we hear of its end however it comes, SIGKILL included.
const stop = new AbortController();
process.stdin.on('close', () => stop.abort()).resume();
process.stdout.on('error', () => stop.abort());
process.title = 'claude';
mkdirSync(join(home, '.claude', 'sessions'), { recursive: true });
writeFileSync(
  join(home, '.claude', 'sessions', `${process.pid}.json`),
  JSON.stringify({ pid: process.pid, sessionId, cwd: host.cwd, entrypoint: 'cli' }),
);
void play(stop.signal).finally(async () => {
  await Promise.all([...connections.values()].map(({ connection }) => connection.close()));
  // Only ever a folder that the demo made.
  if (/\/mcptether-demo-\w+$/.test(home)) rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  process.stdin.destroy();
});
