import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { formatDuration } from '../model/amounts.js';
import { diagnose } from '../model/causes/diagnose.js';
import { DRILL_VARIABLE, type StdioLaunch } from '../model/launch.js';
import { count } from '../model/text.js';
import { ProbeProcess, type SocketPair } from './probe-process.js';
import { Deadline } from './deadline.js';
import { describeExit, failedProbe, quote } from './failure.js';
import type { ProbeExit, ProbeOptions } from './types.js';
import { ProbeSession } from './session.js';
import { StdioTransport } from './stdio-transport.js';

const TRIALS = ['stdin-closed', 'stdout-closed', 'connection-reset', 'sigterm'] as const;

type Trial = (typeof TRIALS)[number];

export type DrillResult = {
  readonly trial: Trial;
  readonly outcome: 'clean' | 'crashed' | 'orphan' | 'not-started';
  /** May quote the server's stderr, unmasked. */
  readonly detail: string;
};

type TrialOutcome = Omit<DrillResult, 'trial'>;

const MIN_GRACE_MS = 3000;
const REQUEST_INTERVAL_MS = 250;
const STACK_TRACE = /Traceback \(most recent|^\s+at .+:\d+|^panic: |panicked at/m;

/** A pipe can only end. To fail the server's read with ECONNRESET, its stdin has to be a TCP connection. */
async function loopbackPair(): Promise<SocketPair> {
  const listener = createServer({ pauseOnConnect: true }).listen(0, '127.0.0.1');
  try {
    await once(listener, 'listening');
    const address = listener.address();
    if (address === null || typeof address === 'string') throw new Error('no loopback port is free');
    const arrivals: Socket[] = [];
    listener.on('connection', (socket) => arrivals.push(socket));
    const ours = connect(address.port, '127.0.0.1');
    await once(ours, 'connect');
    // Any local user can connect to the port, and only our own connection may become the server's stdin.
    const isOurs = (socket: Socket): boolean =>
      socket.remotePort === ours.localPort && socket.remoteAddress === ours.localAddress;
    let theirs = arrivals.find(isOurs);
    for (; theirs === undefined; theirs = arrivals.find(isOurs)) await once(listener, 'connection');
    for (const socket of arrivals) if (socket !== theirs) socket.destroy();
    return { ours, theirs };
  } finally {
    listener.close();
  }
}

/**
 * Keeps sending requests: a server notices the closed pipe only when it writes, and a Python server then stays
 * until its next line of input.
 */
async function closeStdout(
  server: ProbeProcess,
  session: ProbeSession,
  graceMs: number,
  signal?: AbortSignal,
): Promise<void> {
  server.stdout.destroy();
  for (let waited = 0; waited < graceMs && !server.exit && !signal?.aborted; waited += REQUEST_INTERVAL_MS) {
    session.page().catch(() => {});
    await server.endsWithin(REQUEST_INTERVAL_MS, signal);
  }
  // A client that has stopped reading is gone, so the end of input follows.
  server.stdin.end();
}

function judgeExit(trial: Trial, exit: ProbeExit, stderr: string): TrialOutcome {
  const endedBySigterm = trial === 'sigterm' && (exit.signal === 'SIGTERM' || exit.code === 143);
  if (exit.code === 0 || endedBySigterm) return { outcome: 'clean', detail: describeExit(exit) };
  const { evidence } = diagnose({ phase: 'running', ...exit, stderr });
  const trace = STACK_TRACE.test(stderr) ? 'and a trace' : 'and no trace';
  return { outcome: 'crashed', detail: `${describeExit(exit)} ${trace}${evidence ? `: ${quote(evidence)}` : ''}` };
}

async function runTrial(trial: Trial, launch: StdioLaunch, options: ProbeOptions): Promise<TrialOutcome> {
  const deadline = new Deadline(options);
  const session = new ProbeSession(options, deadline);
  const startedAt = performance.now();
  let socket: SocketPair | undefined;
  let server: ProbeProcess | undefined;
  let transport: StdioTransport | undefined;
  try {
    options.signal?.throwIfAborted();
    if (trial === 'connection-reset') socket = await loopbackPair();
    server = await ProbeProcess.start(
      options.host,
      { ...launch, env: { ...launch.env, [DRILL_VARIABLE]: '1' } },
      socket,
    );
    transport = new StdioTransport(server, deadline.fail);
    await session.open(transport);
    // Any answer, even an error, shows that the server has got past the handshake and is reading again.
    await session.page().catch(() => deadline.throwIfEnded());
    deadline.clear();

    // A server that was slow to start, or a busy machine, is slow to stop too.
    const graceMs = Math.min(options.timeoutMs, Math.max(MIN_GRACE_MS, 3 * (performance.now() - startedAt)));
    const earlierStderr = server.stderr;
    // Record the descendants while they can still be traced to the server.
    server.survivors();
    if (trial === 'stdin-closed') server.stdin.end();
    else if (trial === 'stdout-closed') await closeStdout(server, session, graceMs, options.signal);
    else if (trial === 'connection-reset') socket?.ours.resetAndDestroy();
    else server.terminate();

    const hasEnded = await server.endsWithin(graceMs, options.signal);
    options.signal?.throwIfAborted();
    const newStderr = (stderr: string): string =>
      stderr.startsWith(earlierStderr) ? stderr.slice(earlierStderr.lastIndexOf('\n') + 1) : stderr;
    if (hasEnded) return judgeExit(trial, await server.finished, newStderr(server.stderr));
    const left = server.exit
      ? `${describeExit(server.exit)} but left ${count(server.survivors().length, 'process', 'processes')}`
      : 'still';
    return { outcome: 'orphan', detail: `${left} running after ${formatDuration(graceMs)}` };
  } catch (error) {
    const context = {
      phase: session.era ? 'running' : 'start',
      stderr: server?.stderr ?? '',
      noise: transport?.noise ?? [],
    } as const;
    return {
      outcome: 'not-started',
      detail: options.signal?.aborted ? 'cancelled' : failedProbe(error, context).message,
    };
  } finally {
    deadline.clear();
    await transport?.close();
    await server?.end();
    socket?.ours.destroy();
    socket?.theirs.destroy();
  }
}

/**
 * Starts the server once for each trial, one at a time, breaks its transport and reports how it ended. It calls no tool
 * and never rejects.
 */
export async function drill(launch: StdioLaunch, options: ProbeOptions): Promise<DrillResult[]> {
  const results: DrillResult[] = [];
  for (const trial of TRIALS) {
    const [first] = results;
    const verdict = first?.outcome === 'not-started' ? first : await runTrial(trial, launch, options);
    results.push({ ...verdict, trial });
  }
  return results;
}
