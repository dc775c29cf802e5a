// Step 5: is the transport breaking, and does the server handle that cleanly?
import type { Cause } from '../model/cause.js';
import type { Server } from '../model/snapshot.js';
import type { RepeatedEvent } from '../model/observations.js';
import { timeOfDay } from '../model/time.js';
import type { ServerRule } from './rule.js';
import { sentence } from './phrases.js';
import { usesGuessedPath } from './registered.js';
import { lastSeenWorking } from './supervised.js';
import { sourceRule } from './source-rule.js';

const TRANSPORT_CAUSES: readonly (Cause | undefined)[] = ['broken-pipe', 'connection-reset'];

function describeEvent({ at, count, message }: RepeatedEvent): string {
  return sentence(`${count > 1 ? `${count} times, last at` : 'At'} ${timeOfDay(at)}: ${message}`);
}

function isRemote({ registrations }: Server): boolean {
  return registrations.some(({ state, transport }) => state === 'active' && transport !== 'stdio');
}

export const probeFailed: ServerRule = ({ server, missingCommand, lastProbe, registered }, _observations, verdicts) => {
  const { probe } = server;
  // A missing command is reported by `command-not-found`.
  if (probe.state !== 'failed' || missingCommand) return [];
  // A list that failed through a wrapper is evidence about that agent's connection, and is reported with it.
  if (verdicts.some(({ link, fault }) => link.wrapper && link.wrapper.pid === lastProbe.wrapperPid && fault?.finding))
    return [];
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

/** An ordinary crash that the wrapper recovered from is only an event, and a connection that works again clears the rest. */
export const transportErrors: ServerRule = (subject, _observations, verdicts) => {
  // The finding of a broken connection says more.
  if (verdicts.some(({ connection, fault }) => connection.state === 'broken' && fault?.finding)) return [];
  const last = subject.recentEvents.findLast(
    ({ kind, cause, at, owner }) =>
      (kind === 'transport-error' || kind === 'oversize' || (kind === 'exited' && TRANSPORT_CAUSES.includes(cause))) &&
      at >= lastSeenWorking(subject, owner),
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

export const stdoutNoise: ServerRule = ({ recentEvents, lastProbe }, _observations, verdicts) => {
  const last = recentEvents.findLast(({ kind }) => kind === 'stdout-noise');
  const [line] = lastProbe.noise;
  const message =
    line === undefined
      ? last && describeEvent(last)
      : `It prints text on stdout, which carries the protocol: "${line}".`;
  if (message === undefined) return [];
  // A client passes over a banner before the handshake, and a wrapper keeps all such text from it.
  const isHarmless =
    last?.source !== 'client-log' &&
    verdicts.length > 0 &&
    verdicts.every(({ connection }) => connection.state !== 'broken');
  return [
    {
      rule: 'stdout-noise',
      severity: isHarmless ? 'info' : undefined,
      cause: 'stdout-noise',
      message,
      fix: 'Send its logs to stderr. Until then, mcptether wrap keeps such text from the client.',
    },
  ];
};

export const unhandledDisconnects = sourceRule(
  'unhandled-disconnect',
  "Catch both. Round the SDK's run(), write `except* ConnectionError: os.dup2(os.open(os.devnull, os.O_WRONLY), 1)`; docs/reference/drill.md has it for Python 3.10 too.",
);
