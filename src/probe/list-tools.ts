import { inspectCommand } from '../files/inspect-command.js';
import type { Launch, StdioLaunch } from '../model/launch.js';
import { failedResult, listedResult, NO_OUTPUT } from './conclusion.js';
import { Deadline } from './deadline.js';
import { FramingError, ProbeTimeoutError } from './failure.js';
import { readPages } from './pages.js';
import { ProbeProcess } from './probe-process.js';
import { ProbeSession } from './session.js';
import { usesContentLength, withOpenPorts } from './silent-server.js';
import { StdioTransport } from './stdio-transport.js';
import type { ProbeOptions, ProbeResult } from './types.js';

async function listStdio(launch: StdioLaunch, options: ProbeOptions, deadline: Deadline): Promise<ProbeResult> {
  options.signal?.throwIfAborted();
  const server = await ProbeProcess.start(options.host, launch);
  const transport = new StdioTransport(server, deadline.fail);
  const session = new ProbeSession(options, deadline);
  try {
    await session.open(transport);
    await readPages(session);
    return listedResult(session, deadline, { noise: transport.noise, stderr: server.stderr });
  } catch (error) {
    const output = {
      noise: [...transport.noise],
      stderr: server.stderr,
      stderrTimes: server.stderrTimes.at(performance.now()),
      command: inspectCommand(launch),
    };
    const result = failedResult(error, session, output);
    if (!(error instanceof ProbeTimeoutError) || session.handshake || result.kind !== 'failed') return result;
    const explained = await withOpenPorts(result, server, options);
    const isFramed = explained.diagnosis.cause === 'startup-timeout' && (await usesContentLength(server, transport));
    return isFramed ? failedResult(new FramingError(), session, output) : explained;
  } finally {
    await transport.close();
    await server.end();
  }
}

/**
 * Asks a server for its tools and leaves nothing behind: no process, no HTTP session.
 * It rejects only for a failure of our own, which says nothing about the server.
 */
export async function listTools(launch: Launch, options: ProbeOptions): Promise<ProbeResult> {
  const deadline = new Deadline(options);
  try {
    if (launch.transport !== 'stdio') return await (await import('./remote.js')).listRemote(launch, options, deadline);
    return await listStdio(launch, options, deadline).catch((error: unknown) =>
      failedResult(error, undefined, { ...NO_OUTPUT, command: inspectCommand(launch) }),
    );
  } finally {
    deadline.clear();
  }
}
