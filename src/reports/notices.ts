import type { Event, Finding } from '../model/snapshot.js';
import type { Monitor } from '../monitor/monitor.js';

/** A line of `watch`, and what `--on-event` gets on stdin. */
export type Notice =
  ({ readonly type: 'event' } & Event) | ({ readonly type: 'raised' | 'cleared'; readonly at: string } & Finding);

/** Identifies a finding from one snapshot to the next, even if its message changes. */
export function findingKey({ rule, severity, server, serverId, file }: Finding): string {
  return [rule, severity, serverId ?? server, file].join('\0');
}

/** Calls back with each event and each change of a finding. Call it before the first poll, to get that poll's findings too. */
export function onNotice(monitor: Monitor, listener: (notice: Notice) => void): void {
  let current = new Map<string, Finding>();
  monitor.onEvent((event) => listener({ type: 'event', ...event }));
  monitor.subscribe(() => {
    const { findings, takenAt: at } = monitor.snapshot();
    const previous = current;
    current = new Map();
    for (const finding of findings) {
      // Two agents can each lose one server: those are two findings.
      let key = findingKey(finding);
      while (current.has(key)) key += '+';
      current.set(key, finding);
    }
    for (const [key, finding] of previous) if (!current.has(key)) listener({ type: 'cleared', at, ...finding });
    for (const [key, finding] of current) {
      const known = previous.get(key);
      // A finding is raised again when it affects more tools than before.
      if (!known || (finding.tools?.length ?? 0) > (known.tools?.length ?? 0))
        listener({ type: 'raised', at, ...finding });
    }
  });
}
