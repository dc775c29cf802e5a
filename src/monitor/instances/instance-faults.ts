// What an unwrapped instance's processes show, when its first process runs and yet the agent's server may not.
import { basename } from 'node:path';
import { SHELL } from '../../analysis/commands/shell.js';
import type { LoggedConnection } from '../../model/connection.js';
import type { Host } from '../../model/host.js';
import type { InstanceFault } from '../../model/observations.js';
import { START_TIME_TOLERANCE_MS } from '../../model/process.js';
import { osOf } from '../../os/index.js';
import { loopChild } from './process-tree.js';
import type { TrackedInstance } from './tracked-server.js';

/** What a script runs to stay alive once its server has ended. */
const IDLE_PROGRAM = /^(?:sleep|tail)$/;
/** A server that is written in shell may sleep during a call, and its client's log takes a second to say so. */
const MIN_IDLE_MS = 1500;
/** A start time may be up to a second early, but only this much late. */
const CLOCK_ERROR_MS = 100;

/** When the shell of a launch script began to do nothing but wait. */
function idleSince({ top, tree }: TrackedInstance): number | undefined {
  const below = tree.slice(1).map(({ row }) => row);
  const isIdle = below.length > 0 && below.every(({ name }) => IDLE_PROGRAM.test(name));
  return isIdle && SHELL.test(basename(top.argv[0] ?? '')) ? Math.max(...below.map((row) => row.startedAt)) : undefined;
}

/** Whether a shell that has been idle since this time is left over from its server. It may also be the server itself. */
function isLeftOver({ top }: TrackedInstance, log: LoggedConnection | undefined, idleAt: number): boolean {
  // A script may sleep before it starts the server.
  const beganLater = idleAt > top.startedAt + MIN_IDLE_MS;
  const line = top.argv.join(' ');
  // A server in shell would have to `read` its requests.
  if (/^\S+ -\w*c /.test(line) && !/\bread\b/.test(line)) return beganLater || log?.state === 'connected';
  const mayBeInCall =
    log !== undefined && log.callsInFlight > 0 && (log.calledAt ?? 0) < idleAt + START_TIME_TOLERANCE_MS;
  return beganLater && !mayBeInCall;
}

export function faultOf(
  instance: TrackedInstance,
  log: LoggedConnection | undefined,
  host: Host,
): InstanceFault | undefined {
  const { top, tree, agentPid, state, supervisorInfo } = instance;
  if (agentPid === null || state === 'orphan' || state === 'starting' || supervisorInfo.supervisor === 'mcptether')
    return undefined;
  const { pid } = top;
  const handshakeAt = log?.connectedAt ?? top.startedAt;
  if (supervisorInfo.supervisor === 'shell-loop') {
    const child = loopChild(tree);
    if (!child) return log?.connectedAt === undefined ? undefined : { pid, kind: 'replaced' };
    if (child.startedAt > handshakeAt + (log?.connectedAt ? CLOCK_ERROR_MS : START_TIME_TOLERANCE_MS))
      return { pid, kind: 'replaced', at: child.startedAt };
  }
  const idleAt = idleSince(instance);
  if (idleAt !== undefined && host.now() - idleAt > MIN_IDLE_MS && isLeftOver(instance, log, idleAt))
    return { pid, kind: 'server-ended', at: idleAt };
  const { fastLookups } = osOf(host);
  return fastLookups && tree.every(({ row }) => fastLookups.hasClosedStdout(row.pid))
    ? { pid, kind: 'stdout-closed' }
    : undefined;
}
