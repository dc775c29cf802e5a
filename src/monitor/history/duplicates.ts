// Each event once. Writers take no lock, so readers apply the same test as writers do, and have the last word.
import { ExpiringMap } from '../../model/expiring-map.js';
import type { HistoryRecord } from '../../model/history.js';

/** How far apart two monitors may notice one thing: in the process table, and by a probe on a schedule of its own. */
const SAME_POLL_MS = 3000;
export const SAME_SIGHTING_MS = 60_000;

/** A lasting state that a record reports. It is news only when it differs from the last one reported. */
type ReportedState = { readonly topic: string; readonly value: string; readonly initial?: string };

function stateOf(record: HistoryRecord): ReportedState | undefined {
  const { kind, source, server, serverId, agentKey, cause, finding, severity } = record;
  if (finding) return { topic: `finding ${finding.key}`, value: kind === 'raised' ? severity : kind };
  if (source === 'probe' && ['listed', 'probe-failed', 'needs-login'].includes(kind))
    return { topic: `probe ${serverId}`, value: `${kind} ${cause ?? ''}`, initial: 'listed ' };
  // Every hook and every new monitor finds the same dead server gone again.
  if (source === 'process' && kind === 'gone') return { topic: `link ${agentKey} ${server}`, value: kind };
  return undefined;
}

/**
 * Takes records oldest first, and tells those that repeat an earlier one. `log --follow` keeps one for as long as it
 * runs, and may forget: writers repeat each other only when they write at the same moment.
 */
export class DuplicateFilter {
  readonly #ids = new ExpiringMap<string, true>();
  readonly #states = new ExpiringMap<string, string>();
  /** Those that have left their initial value. They never expire, or the return to it would not be news. */
  readonly #changedStates = new Map<string, string>();
  readonly #sightings = new ExpiringMap<string, HistoryRecord>();

  readonly isNew = (record: HistoryRecord): boolean => {
    if (this.#ids.get(record.id)) return false;
    this.#ids.set(record.id, true);
    const { kind, source, agentKey, server } = record;
    if (kind === 'connected' || kind === 'started') this.#states.delete(`link ${agentKey} ${server}`);
    const state = stateOf(record);
    if (state) return this.#isChange(state);
    // A wrapper numbers its events and a client's log dates its lines, so for those the id is enough.
    return source === 'wrapper' || source === 'client-log' || this.#isFirstSighting(record);
  };

  #isChange({ topic, value, initial }: ReportedState): boolean {
    const states = initial === undefined ? this.#states : this.#changedStates;
    const before = states.get(topic) ?? initial;
    if (value === initial) states.delete(topic);
    else states.set(topic, value);
    return value !== before;
  }

  /** Two monitors see one event at slightly different times. One monitor that sees it twice has seen two. */
  #isFirstSighting(record: HistoryRecord): boolean {
    const { at, kind, source, host, server, project, agentKey, writer, message } = record;
    const isPolled = source === 'process' || kind === 'incident';
    // The message of a polled event names an agent by a label, which two monitors may word differently.
    const topic = [kind, host, server, project, agentKey, isPolled ? message.match(/process \d+/) : message].join('\0');
    const before = this.#sightings.get(topic);
    const isSame =
      before && before.writer !== writer && Math.abs(at - before.at) < (isPolled ? SAME_POLL_MS : SAME_SIGHTING_MS);
    if (!isSame) this.#sightings.set(topic, record);
    return !isSame;
  }
}
