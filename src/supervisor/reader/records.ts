// Reads what a wrapper wrote, which may be from another release or damaged. By hand, as `status` cannot afford zod.
import { CAUSES } from '../../model/cause.js';
import {
  JOURNAL_VERSION,
  type JournalEntry,
  type JournalHeader,
  LATENCY_BOUNDS,
  type WrapperEvent,
  type WrapperStatus,
} from '../../model/journal.js';
import { isRecord, parseJson, stringsOf, valueAt } from '../../model/record.js';
import { oneLine, plain } from '../../model/text.js';

const KINDS: readonly WrapperEvent['kind'][] = [
  'started',
  'exited',
  'start-failed',
  'stopped',
  'restarted',
  'unresponsive',
  'responsive',
  'stdout-noise',
  'dropped',
  'oversize',
  'ended',
];
const STATES: readonly WrapperStatus['state'][] = ['starting', 'up', 'restarting', 'unresponsive'];
/** The year 9999. A later time has no ISO form that a snapshot accepts. */
const LAST_TIME = 253_402_300_799_999;
const MAX_MESSAGE_LENGTH = 1000;

const isCount = (value: unknown): value is number => typeof value === 'number' && value >= 0 && value <= LAST_TIME;
const countOr0 = (value: unknown): number => (isCount(value) ? value : 0);

export function readHeader(value: unknown): JournalHeader | undefined {
  if (!isRecord(value) || value.version !== JOURNAL_VERSION || !isRecord(value.wrapper)) return undefined;
  const { id, name, pid, parentPid, cwd, startedAt } = value.wrapper;
  if (typeof id !== 'string' || typeof name !== 'string' || typeof cwd !== 'string') return undefined;
  if (!isCount(pid) || !isCount(parentPid) || !isCount(startedAt)) return undefined;
  return {
    version: value.version,
    wrapper: { id, name: oneLine(name), pid, parentPid, cwd: plain(cwd), startedAt },
    procStart: typeof value.procStart === 'string' ? value.procStart : null,
  };
}

/** Nothing for an event of a kind that only a later release knows. */
export function readEntry(value: unknown): JournalEntry | undefined {
  if (!isRecord(value)) return undefined;
  const { seq, at, message, remedy } = value;
  const kind = KINDS.find((known) => known === value.kind);
  const cause = CAUSES.find((known) => known === value.cause);
  if (!kind || !isCount(seq) || !isCount(at) || typeof message !== 'string') return undefined;
  return {
    seq,
    at,
    kind,
    message: oneLine(message, MAX_MESSAGE_LENGTH),
    ...(cause && { cause }),
    ...(typeof remedy === 'string' && { remedy: oneLine(remedy, MAX_MESSAGE_LENGTH) }),
  };
}

export function readStatus(value: unknown): WrapperStatus | undefined {
  const state = STATES.find((known) => known === valueAt(value, 'state'));
  if (!state || !isRecord(value) || !isRecord(value.calls)) return undefined;
  const { calls, restartsByCause, serverPid } = value;
  const causes = Object.entries(isRecord(restartsByCause) ? restartsByCause : {});
  return {
    state,
    since: countOr0(value.since),
    serverPid: isCount(serverPid) ? serverPid : null,
    restarts: countOr0(value.restarts),
    restartsByCause: Object.fromEntries(causes.map(([cause, times]) => [oneLine(cause), countOr0(times)])),
    failedStarts: countOr0(value.failedStarts),
    calls: {
      inFlight: countOr0(calls.inFlight),
      total: countOr0(calls.total),
      failed: countOr0(calls.failed),
      latencyMs: isCount(calls.latencyMs) ? calls.latencyMs : null,
      seconds: countOr0(calls.seconds),
      buckets: LATENCY_BOUNDS.map((_, at) => countOr0(Array.isArray(calls.buckets) ? calls.buckets[at] : 0)),
    },
    noise: countOr0(value.noise),
    dropped: countOr0(value.dropped),
    stderr: stringsOf(value.stderr).map(plain),
  };
}

/** A damaged line, such as the last on a full disk, costs only itself. */
export function readJournal(text: string): { header: JournalHeader; entries: JournalEntry[] } | undefined {
  const [first = '', ...rest] = text.split('\n');
  const header = readHeader(parseJson(first));
  return header && { header, entries: rest.flatMap((line) => (line && readEntry(parseJson(line))) || []) };
}
