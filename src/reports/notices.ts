import type { Event, Finding } from '../model/snapshot.js';
import type { Monitor } from '../monitor/monitor.js';

/** A line of `watch`, and what `--on-event` gets on stdin. */
export type Notice =
  ({ readonly type: 'event' } & Event) | ({ readonly type: 'raised' | 'cleared'; readonly at: string } & Finding);

/** A finding stays the same finding while only its wording changes. */
export function findingKey({ rule, severity, server, serverId, file }: Finding): string {
  return [rule, severity, serverId ?? server, file].join('\0');
}

/** Call before the monitor's first look, so that what is already wrong is raised too. */
export function followNotices(monitor: Monitor, listener: (notice: Notice) => void): void {
  let config = new Map<string, Finding>();
  monitor.onEvent((event) => listener({ type: 'event', ...event }));
  monitor.subscribe(() => {
    const { findings, takenAt: at } = monitor.snapshot();
    const before = config;
    config = new Map();
    for (const finding of findings) {
      // Two agents can each lose one server: those are two findings.
      let key = findingKey(finding);
      while (config.has(key)) key += '+';
      config.set(key, finding);
    }
    for (const [key, finding] of before) if (!config.has(key)) listener({ type: 'cleared', at, ...finding });
    for (const [key, finding] of config) {
      const known = before.get(key);
      // A finding that has come to concern more tools is news again.
      if (!known || (finding.tools?.length ?? 0) > (known.tools?.length ?? 0))
        listener({ type: 'raised', at, ...finding });
    }
  });
}
