// The rows of the log: events without the routine ones, and with one row for an outage that several agents saw.
import { bySeverity } from '../../model/rules.js';
import type { Event } from '../../model/snapshot.js';
import { MINUTE_MS } from '../../model/time.js';

export type LogEntry = {
  /** Unique, and unchanged by the events that arrive before and after it. */
  readonly key: string;
  readonly event: Event;
  /** How many agents saw it. */
  readonly agents: number;
};

/** Reports this close together are of one outage, even if one agent has recovered in between. */
const SIMULTANEOUS_MS = 10_000;
/** An agent may notice that a remote server is down only at its next call. */
const SAME_OUTAGE_MS = 5 * MINUTE_MS;

/** Kinds whose message only names the agent. A death shows in the process table as `gone`, and in a log as `closed`. */
const AGENT_EVENTS: Readonly<Record<string, string>> = {
  gone: 'lost',
  closed: 'lost',
  started: 'started',
  connected: 'connected',
};

export function isRoutine({ kind, severity }: Event): boolean {
  return kind === 'listed' && severity === 'info';
}

/** The same for every agent's report of one thing. Numbers are left out, since pids and timings differ. */
function topicOf({ server, kind, message, tool }: Event): string {
  return `${server}\0${AGENT_EVENTS[kind] ?? `${kind} ${tool} ${message.replace(/[\d.]+/g, '')}`}`;
}

/** Newest first, from events that are oldest first. */
export function logEntries(events: readonly Event[], showRoutine: boolean): LogEntry[] {
  const groups: Event[][] = [];
  const latestGroup = new Map<string, Event[]>();
  const recoveredAt = new Map<string | null, number>();
  for (const event of events) {
    if (isRoutine(event) && !showRoutine) continue;
    const at = Date.parse(event.at);
    const topic = topicOf(event);
    const group = latestGroup.get(topic);
    const previousAt = Date.parse(group?.at(-1)?.at ?? '');
    const recovered = (recoveredAt.get(event.server) ?? -Infinity) >= previousAt;
    if (group && event.server !== null && at - previousAt <= (recovered ? SIMULTANEOUS_MS : SAME_OUTAGE_MS)) {
      group.push(event);
    } else {
      const started = [event];
      groups.push(started);
      latestGroup.set(topic, started);
    }
    if (event.severity === 'info' && !isRoutine(event)) recoveredAt.set(event.server, at);
  }
  const keys = new Set<string>();
  return groups
    .flatMap((group) => {
      const [event] = group.toReversed().sort(bySeverity);
      if (!event) return [];
      // Each agent's repeats are already one event. A probe is our own, and no agent's.
      const reports = event.source === 'probe' ? [event] : group.filter(({ kind }) => kind === event.kind);
      let key = `${group[0]?.at} ${topicOf(event)}`;
      while (keys.has(key)) key += '+';
      keys.add(key);
      return { key, event, agents: reports.length };
    })
    .reverse()
    .sort((a, b) => Date.parse(b.event.at) - Date.parse(a.event.at));
}
