import type { Launch, RemoteLaunch, StdioLaunch } from '../model/launch.js';
import { webAssemblyFailure } from '../model/webassembly.js';
import { ProbeProcess } from './probe-process.js';
import { Deadline } from './deadline.js';
import { failedResult, listedResult, NO_OUTPUT } from './conclusion.js';
import type { ProbeResult, ProbeOptions } from './types.js';
import { readPages } from './pages.js';
import { ProbeSession } from './session.js';
import { StdioTransport } from './stdio-transport.js';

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
    return failedResult(error, session, { noise: transport.noise, stderr: server.stderr });
  } finally {
    await transport.close();
    await server.end();
  }
}

async function listRemote(launch: RemoteLaunch, options: ProbeOptions, deadline: Deadline): Promise<ProbeResult> {
  const { withRemote } = await import('./remote.js');
  let session: ProbeSession | undefined;
  try {
    return await withRemote(
      launch,
      options.host.env,
      deadline,
      () => (session = new ProbeSession(options, deadline)),
      async (opened) => {
        await readPages(opened);
        return listedResult(opened, deadline, NO_OUTPUT);
      },
    );
  } catch (error) {
    const ownFailure = webAssemblyFailure(error);
    if (ownFailure) throw new Error(ownFailure, { cause: error });
    return failedResult(error, session, NO_OUTPUT);
  }
}

/**
 * Asks a server for its tools and leaves nothing behind: no process, no HTTP session.
 * It rejects only for a failure of our own, which says nothing about the server.
 */
export async function listTools(launch: Launch, options: ProbeOptions): Promise<ProbeResult> {
  const deadline = new Deadline(options);
  try {
    if (launch.transport !== 'stdio') return await listRemote(launch, options, deadline);
    return await listStdio(launch, options, deadline).catch((error: unknown) =>
      failedResult(error, undefined, NO_OUTPUT),
    );
  } finally {
    deadline.clear();
  }
}
