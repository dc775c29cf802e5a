// What a stretch of the history comes to for each server: its crashes, and its time without tools.
import { groupBy } from '../../model/group-by.js';
import type { HistoryRecord } from '../../model/history.js';
import type { Host } from '../../model/host.js';
import { processKey } from '../../model/process.js';
import { osOf } from '../../os/index.js';
import { pidExists } from '../../os/signals.js';

export type ServerSummary = {
  readonly server: string;
  readonly project?: string;
  /** One record for each death, however many sources reported it. */
  readonly crashes: readonly HistoryRecord[];
  readonly failedStarts: readonly HistoryRecord[];
  /** The time during which at least one agent lacked its tools. */
  readonly downMs: number;
  /** Nobody saw an outage begin or end, so the true time may be longer. */
  readonly isLowerBound: boolean;
  readonly isStillDown: boolean;
};

export type SummaryPeriod = {
  readonly since: number;
  readonly now: number;
  /** Whether the wrapper or agent that a record is about still runs. */
  readonly isRunning: (record: HistoryRecord) => boolean;
};

type Downtime = { readonly from: number; readonly to: number; readonly isCut?: boolean; readonly isOpen?: boolean };

const DEATHS = new Set(['exited', 'closed', 'gone']);
const FAILED_STARTS = new Set(['start-failed', 'connect-failed']);
const OTHER_OUTAGES = new Set(['stopped', 'unresponsive', 'gave-up']);
const RECOVERIES = new Set(['restarted', 'responsive']);
const OTHER_ENDS = new Set(['started', 'connected', 'woke', 'asleep', 'ended', 'agent-ended']);

/** A wrapper stops a server that hangs, and gives a cause. It gives none for a restart that was asked for. */
export function isDeath({ kind, cause }: HistoryRecord): boolean {
  return DEATHS.has(kind) || (kind === 'stopped' && cause !== undefined);
}

export function isFailedStart({ kind }: HistoryRecord): boolean {
  return FAILED_STARTS.has(kind);
}

export function runningTest(host: Host): SummaryPeriod['isRunning'] {
  let processes: ReturnType<ReturnType<typeof osOf>['viewProcesses']>;
  return ({ host: name, wrapper, agentPid, agentKey }) => {
    if (name !== host.name || (wrapper !== undefined && !pidExists(Number.parseInt(wrapper, 10)))) return false;
    const agent = agentPid === undefined ? undefined : (processes ??= osOf(host).viewProcesses())?.get(agentPid);
    return agent !== undefined && (agentKey === undefined || agentKey === processKey(agent));
  };
}

const agentOf = ({ host, agentPid }: HistoryRecord): string => `${host} ${agentPid}`;

/** Follows one wrapper, or one agent's connection, through its records. */
function followLink(
  records: readonly HistoryRecord[],
  period: SummaryPeriod,
  lastSeen: ReadonlyMap<string, number>,
): { crashes: HistoryRecord[]; downtimes: Downtime[] } {
  const crashes: HistoryRecord[] = [];
  const downtimes: Downtime[] = [];
  let down: HistoryRecord | undefined;
  let hasState = false;
  for (const record of records) {
    const { at, kind } = record;
    // A client's log and the process table each report an unwrapped death.
    if (isDeath(record) && (!down || (kind !== 'gone' && kind !== 'closed'))) crashes.push(record);
    if (isDeath(record) || isFailedStart(record) || OTHER_OUTAGES.has(kind)) down ??= record;
    else if (RECOVERIES.has(kind) || OTHER_ENDS.has(kind)) {
      if (down) downtimes.push({ from: down.at, to: at, isCut: down.isFoundLate });
      else if (!hasState && RECOVERIES.has(kind) && record.wrapper) downtimes.push({ from: period.since, to: at });
      down = undefined;
    } else continue;
    hasState = true;
  }
  if (!down) return { crashes, downtimes };
  const isOpen = period.isRunning(down);
  const seenAt = down.wrapper || down.agentPid === undefined ? records.at(-1)?.at : lastSeen.get(agentOf(down));
  const last = { from: down.at, to: isOpen ? period.now : (seenAt ?? down.at), isOpen };
  return { crashes, downtimes: [...downtimes, { ...last, isCut: !isOpen || down.isFoundLate }] };
}

/** Time that several agents spent without the server counts once. */
function totalOf(downtimes: readonly Downtime[], since: number): number {
  let [total, reached] = [0, since];
  for (const { from, to } of downtimes.toSorted((a, b) => a.from - b.from)) {
    total += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return total;
}

/**
 * From records that are oldest first. Any from before the period only show which outages were under way at its start.
 * The servers with the most trouble come first, and those with none are left out.
 */
export function summariseHistory(all: readonly HistoryRecord[], period: SummaryPeriod): ServerSummary[] {
  // A killed wrapper may be found days later, so that record's time says nothing of an outage.
  const events = all.filter(
    ({ finding, source, server, kind }) =>
      !finding && source !== 'probe' && server !== null && kind !== 'wrapper-killed',
  );
  const lastSeen = new Map(events.map((record) => [agentOf(record), record.at]));
  const servers = groupBy(events, ({ server, project }) => `${server}\0${project}`);
  const summaries = [...servers.values()].map((records): ServerSummary => {
    const links = [...groupBy(records, (record) => record.wrapper ?? agentOf(record)).values()];
    const followed = links.map((link) => followLink(link, period, lastSeen));
    const downtimes = followed.flatMap((one) => one.downtimes).filter(({ to }) => to >= period.since);
    const isInPeriod = ({ at }: HistoryRecord): boolean => at >= period.since;
    // A client repeats in its log what the wrapper has said of a failed start.
    const toldByWrapper = new Set(records.filter(({ kind }) => kind === 'start-failed').map(agentOf));
    return {
      server: records[0]?.server ?? '',
      project: records[0]?.project,
      crashes: followed.flatMap(({ crashes }) => crashes).filter(isInPeriod),
      failedStarts: records
        .filter(isInPeriod)
        .filter((one) => isFailedStart(one) && (one.wrapper || !toldByWrapper.has(agentOf(one)))),
      downMs: totalOf(downtimes, period.since),
      isLowerBound: downtimes.some(({ isCut }) => isCut),
      isStillDown: downtimes.some(({ isOpen }) => isOpen),
    };
  });
  const troubles = ({ crashes, failedStarts }: ServerSummary): number => crashes.length + failedStarts.length;
  return summaries
    .filter((summary) => troubles(summary) > 0 || summary.downMs > 0)
    .sort((a, b) => troubles(b) - troubles(a) || b.downMs - a.downMs);
}

/** Whether the server failed. One that was only restarted on request has time without tools, and no more. */
export function hadTrouble({ crashes, failedStarts, isStillDown }: ServerSummary): boolean {
  return crashes.length > 0 || failedStarts.length > 0 || isStillDown;
}
