// Step 5: is the transport breaking, and does the server handle that cleanly?
import type { Cause } from '../model/cause.js';
import type { Server } from '../model/snapshot.js';
import type { RepeatedEvent } from '../model/observations.js';
import type { ServerRule } from './rule.js';
import { clock, sentence } from './phrases.js';
import { restsOnGuessedPath } from './registered.js';
import { sourceRule } from './source-rule.js';

const OF_THE_TRANSPORT: readonly (Cause | undefined)[] = ['broken-pipe', 'connection-reset'];

function told({ at, count, message }: RepeatedEvent): string {
  return sentence(`${count > 1 ? `${count} times, last at` : 'At'} ${clock(at)}: ${message}`);
}

export function isRemote({ registrations }: Server): boolean {
  return registrations.some(({ state, transport }) => state === 'active' && transport !== 'stdio');
}

export const probeFailed: ServerRule = ({ server, missingCommand: missing, lastProbe: probed, registered }) => {
  const { probe } = server;
  if (probe.state !== 'failed' || missing) return [];
  const remote = isRemote(server);
  return [
    {
      rule: 'probe-failed',
      // Such as the `node` of a script's first line.
      severity: probe.cause === 'missing-command' && restsOnGuessedPath(registered.main) ? 'warning' : undefined,
      cause: probe.cause,
      message: sentence(`${remote ? 'Its tools could not be listed' : 'Listing its tools failed'}: ${probe.message}`),
      fix: probed.remedy ?? 'Read its stderr in the details.',
    },
  ];
};

/** A crash that the wrapper mended is its job done, and stays in the log. A start that keeps failing is not. */
export const transportErrors: ServerRule = ({ recentEvents, wrappers }) => {
  const down = wrappers.some(({ status }) => (status?.failedStarts ?? 0) > 0);
  const last = recentEvents.findLast(
    ({ kind, cause }) =>
      kind === 'transport-error' ||
      kind === 'oversize' ||
      (kind === 'exited' && OF_THE_TRANSPORT.includes(cause)) ||
      (kind === 'start-failed' && down),
  );
  if (!last) return [];
  return [
    {
      rule: 'transport-error',
      cause: last.cause,
      message: told(last),
      fix: last.remedy ?? 'Read the transport log, and run mcptether drill on it.',
    },
  ];
};

export const stdoutNoise: ServerRule = ({ recentEvents, lastProbe: probed }) => {
  const last = recentEvents.findLast(({ kind }) => kind === 'stdout-noise');
  const [line] = probed.noise;
  const message =
    line === undefined ? last && told(last) : `It prints text on stdout, which carries the protocol: "${line}".`;
  if (message === undefined) return [];
  return [
    {
      rule: 'stdout-noise',
      cause: 'stdout-noise',
      message,
      fix: 'Send its logs to stderr. Until then, mcptether wrap keeps such text from the client.',
    },
  ];
};

export const unhandledDisconnects = sourceRule('unhandled-disconnect', 'Catch both, or their parent ConnectionError.');
