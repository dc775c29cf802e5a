// A wrapper's event as a record of the history. The wrapper and a monitor that reads its journal make the same record.
import { callFields, type EventOrigin, type HistoryRecord } from './history.js';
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
