import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { diagnose } from '../rules/causes/cause.js';
import type { StdioLaunch } from '../model/launch.js';
import { count } from '../model/text.js';
import { ProbeProcess, type Exit, type SocketPair } from './probe-process.js';
import { Deadline } from './deadline.js';
import { exitPhrase, failedListing, quote, seconds } from './failure.js';
import type { ProbeOptions } from './listing.js';
import { Session } from './session.js';
import { StdioTransport } from './stdio-transport.js';

const TRIALS = ['stdin-closed', 'stdout-closed', 'connection-reset', 'sigterm'] as const;

type Trial = (typeof TRIALS)[number];

export type DrillResult = {
  readonly trial: Trial;
  readonly outcome: 'clean' | 'crashed' | 'orphan' | 'not-started';
  /** May quote the server's stderr, unmasked. */
  readonly detail: string;
};

type Verdict = Omit<DrillResult, 'trial'>;

const LEAST_GRACE_MS = 3000;
const ASK_EVERY_MS = 250;
const TRACE = /Traceback \(most recent|^\s+at .+:\d+|^panic: |panicked at/m;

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

/** A server notices only when it writes, and a Python server then lingers until its next line of input. */
async function closeStdout(copy: ProbeProcess, session: Session, graceMs: number, signal?: AbortSignal): Promise<void> {
  copy.stdout.destroy();
  for (let waited = 0; waited < graceMs && !copy.exit && !signal?.aborted; waited += ASK_EVERY_MS) {
    session.page().catch(() => {});
    await copy.goneWithin(ASK_EVERY_MS, signal);
  }
  // A client that has stopped reading is gone, so the end of input follows.
  copy.stdin.end();
}

function judgeExit(trial: Trial, exit: Exit, stderr: string): Verdict {
  const obeyed = trial === 'sigterm' && (exit.signal === 'SIGTERM' || exit.code === 143);
  if (exit.code === 0 || obeyed) return { outcome: 'clean', detail: exitPhrase(exit) };
  const { evidence } = diagnose({ phase: 'running', ...exit, stderr });
  const trace = TRACE.test(stderr) ? 'and a trace' : 'and no trace';
  return { outcome: 'crashed', detail: `${exitPhrase(exit)} ${trace}${evidence ? `: ${quote(evidence)}` : ''}` };
}

async function runTrial(trial: Trial, launch: StdioLaunch, options: ProbeOptions): Promise<Verdict> {
  const deadline = new Deadline(options);
  const session = new Session(options, deadline);
  const began = performance.now();
  let socket: SocketPair | undefined;
  let copy: ProbeProcess | undefined;
  let transport: StdioTransport | undefined;
  try {
    options.signal?.throwIfAborted();
    if (trial === 'connection-reset') socket = await loopbackPair();
    copy = await ProbeProcess.start(launch, socket);
    transport = new StdioTransport(copy, deadline.fail);
    await session.open(transport);
    // Any answer, even an error, shows that the server has got past the handshake and is reading again.
    await session.page().catch(() => deadline.within(async () => {}));
    deadline.clear();

    // A server that was slow to start, or a busy machine, is slow to stop too.
    const graceMs = Math.min(options.timeoutMs, Math.max(LEAST_GRACE_MS, 3 * (performance.now() - began)));
    const earlier = copy.stderr;
    copy.survivors();
    if (trial === 'stdin-closed') copy.stdin.end();
    else if (trial === 'stdout-closed') await closeStdout(copy, session, graceMs, options.signal);
    else if (trial === 'connection-reset') socket?.ours.resetAndDestroy();
    else copy.terminate();

    const gone = await copy.goneWithin(graceMs, options.signal);
    options.signal?.throwIfAborted();
    const since = (stderr: string): string =>
      stderr.startsWith(earlier) ? stderr.slice(earlier.lastIndexOf('\n') + 1) : stderr;
    if (gone) return judgeExit(trial, await copy.finished, since(copy.stderr));
    const left = copy.exit
      ? `${exitPhrase(copy.exit)} but left ${count(copy.survivors().length, 'process', 'processes')}`
      : 'still';
    return { outcome: 'orphan', detail: `${left} running after ${seconds(graceMs)}` };
  } catch (error) {
    const scene = {
      phase: session.era ? 'running' : 'start',
      stderr: copy?.stderr ?? '',
      noise: transport?.noise ?? [],
    } as const;
    return {
      outcome: 'not-started',
      detail: options.signal?.aborted ? 'cancelled' : failedListing(error, scene).message,
    };
  } finally {
    deadline.clear();
    await transport?.close();
    await copy?.end();
    socket?.ours.destroy();
    socket?.theirs.destroy();
  }
}

/** Breaks a fresh copy's transport in four ways, one copy at a time. Asks only for the list of tools. Never rejects. */
export async function drill(launch: StdioLaunch, options: ProbeOptions): Promise<DrillResult[]> {
  const results: DrillResult[] = [];
  for (const trial of TRIALS) {
    const [first] = results;
    const verdict = first?.outcome === 'not-started' ? first : await runTrial(trial, launch, options);
    results.push({ ...verdict, trial });
  }
  return results;
}
