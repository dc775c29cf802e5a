import type { Event } from '../model/snapshot.js';
import { type Episode, type Happening, QUIET_MS } from '../rules/facts.js';

const KEPT = 500;
const INCIDENT_MS = 2000;
const EXITS_KEPT = 16;

/** One bounded, ordered list of what happened, from every source. */
export class Timeline {
  readonly #listener: (event: Event) => void;
  /** Insertion order is the order of the latest repeats. */
  readonly #episodes = new Map<string, Episode>();
  #deaths: Happening[] = [];
  #events: Event[] | undefined;

  constructor(listener: (event: Event) => void) {
    this.#listener = listener;
  }

  add(happening: Happening): void {
    const { serverId, owner, kind, message } = happening;
    // Numbers are left out, so that "back in 0.4s" repeats "back in 0.3s".
    const key = [serverId, owner, kind, message.replace(/[\d.]+/g, '')].join('\0');
    const before = this.#episodes.get(key);
    const repeats = before !== undefined && Math.abs(happening.at - before.at) < QUIET_MS;
    if (before && !repeats) this.#episodes.set(`${key}\0${before.at}`, before);
    this.#put(key, { ...happening, count: repeats ? before.count + 1 : 1 });
    if (happening.death) this.#noteDeath(happening);
  }

  #put(key: string, episode: Episode): void {
    this.#episodes.delete(key);
    this.#episodes.set(key, episode);
    for (const oldest of this.#episodes.keys()) {
      if (this.#episodes.size <= KEPT) break;
      this.#episodes.delete(oldest);
    }
    this.#events = undefined;
    this.#listener(eventOf(episode));
  }

  #noteDeath(death: Happening): void {
    const same = this.#deaths.filter(({ serverId }) => serverId === death.serverId);
    this.#deaths = this.#deaths.filter(
      (one) => death.at - one.at < QUIET_MS && (same.length < EXITS_KEPT || one !== same[0]),
    );
    this.#deaths.push(death);
    const together = this.diedWith(death.serverId, death.at);
    if (together.length === 0) return;
    const names = [...together, death.server ?? ''].sort().join(', ');
    const earlier = [...this.#episodes].find(
      ([, one]) => one.kind === 'incident' && Math.abs(death.at - one.at) <= INCIDENT_MS,
    );
    this.#put(earlier?.[0] ?? `incident\0${death.at}`, {
      at: death.at,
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

  deaths(): readonly Happening[] {
    return this.#deaths;
  }

  episodes(): Episode[] {
    return [...this.#episodes.values()];
  }

  /** Oldest first; the same list until something is added. */
  events(): Event[] {
    this.#events ??= this.episodes()
      .sort((a, b) => a.at - b.at)
      .map(eventOf);
    return this.#events;
  }
}

function eventOf({ at, server, serverId, kind, source, severity, message, count, cause }: Episode): Event {
  return { at: new Date(at).toISOString(), server, serverId, kind, source, severity, message, count, cause };
}
