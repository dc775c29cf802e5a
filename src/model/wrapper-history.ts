// A wrapper's event as a record of the history. The wrapper and a monitor that reads its journal make the same record.
import { callFields, type EventOrigin, type HistoryRecord } from './history.js';
import type { Host } from './host.js';
import { type JournalEntry, WRAPPER_EVENT_SEVERITIES, type WrapperIdentity } from './journal.js';
import { oneLine } from './text.js';

/** A journal of release 0.1.0 names no agent, so the wrapper's parent and folder stand for it. */
export function originOfEntry({ parentPid, cwd }: WrapperIdentity, { agent }: JournalEntry): EventOrigin {
  return agent ?? { agentPid: parentPid, project: oneLine(cwd, Infinity) };
}

export function recordOfEntry(wrapper: WrapperIdentity, entry: JournalEntry, host: string): HistoryRecord {
  const { seq, at, kind, message, cause, remedy, tools } = entry;
  return {
    at,
    id: `${wrapper.id}:${seq}`,
    kind,
    source: 'wrapper',
    severity: WRAPPER_EVENT_SEVERITIES[kind],
    server: wrapper.name,
    serverId: null,
    message,
    cause,
    fix: remedy,
    ...callFields(tools),
    host,
    wrapper: wrapper.id,
    ...originOfEntry(wrapper, entry),
  };
}

/** For a wrapper that could not record its own end. This is no fault in itself: a client may kill it in order to quit. */
export function recordOfKill(wrapper: WrapperIdentity, last: JournalEntry, host: Host): HistoryRecord {
  return {
    at: host.now(),
    id: `${wrapper.id}:killed`,
    kind: 'wrapper-killed',
    source: 'process',
    severity: 'info',
    server: wrapper.name,
    serverId: null,
    message: 'its wrapper was killed at some time before this, alone or with its agent',
    isFoundLate: true,
    host: host.name,
    wrapper: wrapper.id,
    ...originOfEntry(wrapper, last),
  };
}
