import type { Event } from '../model/snapshot.js';
import { type RepeatedEvent, type RawEvent, RECENT_MS } from '../model/observations.js';

const MAX_EVENTS = 500;
/** Servers that end this close together are reported as one incident. */
const INCIDENT_MS = 2000;
const MAX_DEATHS_PER_SERVER = 16;

/** The same for an event and its repeats. Numbers are left out, so that "back in 0.4s" repeats "back in 0.3s". */
export function repeatKey({ serverId, owner, kind, message, tools }: RawEvent): string {
  return [serverId, owner, kind, tools, message.replace(/[\d.]+/g, '')].join('\0');
}

/** An event with the time of the first of its repeats. */
type TimelineEntry = RepeatedEvent & { readonly firstAt: number };

/** The event log: a bounded list from every source, in which repeats of an event are one entry with a count. */
export class Timeline {
  /** How many entries have been dropped to keep it bounded. */
  dropped = 0;
  readonly #hostName: string;
  readonly #listener: (event: Event) => void;
  /** Insertion order is the order of the latest repeats. */
  readonly #recentEvents = new Map<string, TimelineEntry>();
  #deaths: RawEvent[] = [];
  #events: Event[] | undefined;

  constructor(hostName: string, listener: (event: Event) => void) {
    this.#hostName = hostName;
    this.#listener = listener;
  }

  add(rawEvent: RawEvent): void {
    const key = repeatKey(rawEvent);
    const before = this.#recentEvents.get(key);
    const repeats = before !== undefined && Math.abs(rawEvent.at - before.at) < RECENT_MS;
    if (before && !repeats) this.#recentEvents.set(`${key}\0${before.at}`, before);
    this.#put(key, {
      ...rawEvent,
      count: repeats ? before.count + 1 : 1,
      firstAt: repeats ? before.firstAt : rawEvent.at,
    });
    if (rawEvent.death) this.#noteDeath(rawEvent);
  }

  #put(key: string, event: TimelineEntry): void {
    this.#recentEvents.delete(key);
    this.#recentEvents.set(key, event);
    for (const oldest of this.#recentEvents.keys()) {
      if (this.#recentEvents.size <= MAX_EVENTS) break;
      this.#recentEvents.delete(oldest);
      this.dropped += 1;
    }
    this.#events = undefined;
    this.#listener(eventOf(event));
  }

  #noteDeath(death: RawEvent): void {
    const same = this.#deaths.filter(({ serverId }) => serverId === death.serverId);
    this.#deaths = this.#deaths.filter(
      (one) => death.at - one.at < RECENT_MS && (same.length < MAX_DEATHS_PER_SERVER || one !== same[0]),
    );
    this.#deaths.push(death);
    const together = this.diedWith(death.serverId, death.at);
    if (together.length === 0) return;
    const names = [...together, death.server ?? ''].sort().join(', ');
    const earlier = [...this.#recentEvents].find(
      ([, one]) => one.kind === 'incident' && Math.abs(death.at - one.at) <= INCIDENT_MS,
    );
    this.#put(earlier?.[0] ?? `incident\0${death.at}`, {
      at: death.at,
      firstAt: earlier?.[1].firstAt ?? death.at,
      host: this.#hostName,
      server: null,
      serverId: null,
      kind: 'incident',
      source: 'monitor',
      severity: 'warning',
      message: `${together.length + 1} servers ended together (${names}): look for one cause, such as pkill, sleep or low memory`,
      count: 1,
    });
  }

  /** The names of the other servers that died within a moment of this time. */
  diedWith(serverId: string | null, at: number): string[] {
    const near = this.#deaths.filter((one) => one.serverId !== serverId && Math.abs(one.at - at) <= INCIDENT_MS);
    return [...new Map(near.map((one) => [one.serverId, one.server ?? ''])).values()];
  }

  deaths(): readonly RawEvent[] {
    return this.#deaths;
  }

  recentEvents(): TimelineEntry[] {
    return [...this.#recentEvents.values()];
  }

  /** Oldest first; the same list until something is added. */
  events(): Event[] {
    this.#events ??= this.recentEvents()
      .sort((a, b) => a.at - b.at)
      .map(eventOf);
    return this.#events;
  }
}

export function eventOf(event: RepeatedEvent): Event {
  const { at, server, serverId, kind, source, severity, message, count, cause } = event;
  const { host, agentPid, sessionId, project, tool, tools } = event;
  const origin = { host, agentPid, sessionId, project, tool, tools };
  return { at: new Date(at).toISOString(), server, serverId, kind, source, severity, message, count, cause, ...origin };
}
