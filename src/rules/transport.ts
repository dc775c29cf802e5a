// Step 5: is the transport breaking, and does the server handle that cleanly?
import type { Cause } from '../model/cause.js';
import type { Server } from '../model/snapshot.js';
import type { RepeatedEvent } from '../model/observations.js';
import type { ServerRule } from './rule.js';
import { timeOfDay, sentence } from './phrases.js';
import { usesGuessedPath } from './registered.js';
import { sourceRule } from './source-rule.js';

const TRANSPORT_CAUSES: readonly (Cause | undefined)[] = ['broken-pipe', 'connection-reset'];

function describeEvent({ at, count, message }: RepeatedEvent): string {
  return sentence(`${count > 1 ? `${count} times, last at` : 'At'} ${timeOfDay(at)}: ${message}`);
}

export function isRemote({ registrations }: Server): boolean {
  return registrations.some(({ state, transport }) => state === 'active' && transport !== 'stdio');
}

export const probeFailed: ServerRule = ({ server, missingCommand, lastProbe, registered }) => {
  const { probe } = server;
  // A missing command is reported by `command-not-found`.
  if (probe.state !== 'failed' || missingCommand) return [];
  const remote = isRemote(server);
  return [
    {
      rule: 'probe-failed',
      // The entry's command exists, but needs another from the guessed PATH, such as the `node` of a `#!` line.
      severity: probe.cause === 'missing-command' && usesGuessedPath(registered.main) ? 'warning' : undefined,
      cause: probe.cause,
      message: sentence(`${remote ? 'Its tools could not be listed' : 'Listing its tools failed'}: ${probe.message}`),
      fix: lastProbe.remedy ?? 'Read its stderr in the details.',
    },
  ];
};

/** An ordinary crash that the wrapper recovered from is only an event. A start that is still failing is a finding. */
export const transportErrors: ServerRule = ({ recentEvents, wrappers }) => {
  const failingToStart = wrappers.some(({ status }) => (status?.failedStarts ?? 0) > 0);
  const last = recentEvents.findLast(
    ({ kind, cause }) =>
      kind === 'transport-error' ||
      kind === 'oversize' ||
      (kind === 'exited' && TRANSPORT_CAUSES.includes(cause)) ||
      (kind === 'start-failed' && failingToStart),
  );
  if (!last) return [];
  return [
    {
      rule: 'transport-error',
      cause: last.cause,
      message: describeEvent(last),
      fix: last.remedy ?? 'Read the transport log, and run mcptether drill on it.',
    },
  ];
};

export const stdoutNoise: ServerRule = ({ recentEvents, lastProbe }) => {
  const last = recentEvents.findLast(({ kind }) => kind === 'stdout-noise');
  const [line] = lastProbe.noise;
  const message =
    line === undefined
      ? last && describeEvent(last)
      : `It prints text on stdout, which carries the protocol: "${line}".`;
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
