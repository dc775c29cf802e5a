import { RecordReader } from '../../files/records/reader.js';
import { RecordWriter } from '../../files/records/writer.js';
import { isWritable, stateFolders } from '../../files/state-folders.js';
import { ExpiringMap } from '../../model/expiring-map.js';
import { findingsStream, HISTORY_STORE, type HistoryRecord, streamOf } from '../../model/history.js';
import type { RawEvent } from '../../model/observations.js';
import { shortHash } from '../../model/short-hash.js';
import type { Snapshot } from '../../model/snapshot.js';
import { DAY_MS } from '../../model/time.js';
import type { MonitorOptions } from '../options.js';
import { DuplicateFilter, SAME_SIGHTING_MS } from './duplicates.js';
import { FindingChanges, type FindingRecord } from './finding-changes.js';
import { parseRecord } from './parse-record.js';

/** By this time a live monitor has read its slow whitelists and source files, and may clear what others raised. */
const SETTLE_MS = 15_000;
/** While the history cannot be written, this many records are kept to try again. */
const MAX_UNSAVED = 2000;
const RETRY_MS = 30_000;
/** Each new monitor finds these again, however long ago the first one did. */
const LASTING_KINDS = new Set(['gone', 'orphan', 'wrapper-killed']);

/** From when on the history may already have this record, or the state that it reports. */
function lookBackFor({ at, kind, source, finding }: HistoryRecord): number {
  if (finding || LASTING_KINDS.has(kind)) return 0;
  return at - (source === 'probe' ? DAY_MS : SAME_SIGHTING_MS);
}

/** Writes what a monitor sees to the history, less what is there already. */
export class HistoryRecorder {
  readonly #options: MonitorOptions;
  readonly #writer: RecordWriter;
  readonly #findings: FindingChanges;
  readonly #name = shortHash(`${process.pid} ${Math.random()}`);
  readonly #openedAt: number;
  /** The projects whose standing findings have been reviewed. Undefined stands for the clients' own files. */
  readonly #reviewed = new ExpiringMap<string | undefined, true>();
  #waiting: HistoryRecord[] = [];
  #judged: Snapshot | undefined;
  #retryAt = 0;

  constructor(options: MonitorOptions) {
    this.#options = options;
    this.#writer = new RecordWriter(options.host, HISTORY_STORE);
    this.#findings = new FindingChanges(options);
    this.#openedAt = options.host.now();
  }

  /** Why the history cannot be written, and what is waiting for that. */
  get failure(): string | undefined {
    return this.#writer.failure;
  }

  get isWritable(): boolean {
    return stateFolders(this.#options.host, HISTORY_STORE.name).some(isWritable);
  }

  get unsaved(): readonly HistoryRecord[] {
    return this.#waiting;
  }

  add(record: HistoryRecord): void {
    if (this.#options.history) this.#waiting.push(record);
  }

  /** For any event but a wrapper's. */
  addEvent({ owner: _owner, death: _death, identity, remedy, ...event }: RawEvent): void {
    const { at, kind, server, agentKey, source } = event;
    // A one-shot command's own probes tell of that run, and not of any agent. These two kinds outlast it.
    const isLasting = kind === 'ended-by-probe' || kind === 'definition-changed';
    if (source === 'probe' && this.#options.history === 'events' && !isLasting) return;
    // Each further death rewords the incident.
    if (kind === 'incident') this.#waiting = this.#waiting.filter((one) => one.kind !== kind || at - one.at > 2000);
    const what = shortHash([kind, server, agentKey, identity ?? event.message].join('\0'));
    const id = source === 'process' && identity ? `${what}-${shortHash(identity)}` : `${what}-${at.toString(36)}`;
    this.add({ ...event, id, fix: remedy, writer: this.#name });
  }

  /** Call with each new snapshot of a live monitor, and with the last of a one-shot command. */
  addFindings(snapshot: Snapshot): void {
    const { history, live, host } = this.#options;
    if (history !== 'all') return;
    if (snapshot !== this.#judged) this.#addChanges(this.#findings.since(snapshot));
    this.#judged = snapshot;
    const isProbing = snapshot.servers.some(({ probe }) => probe.state === 'pending' || probe.state === 'running');
    if (live && (isProbing || host.now() - this.#openedAt < SETTLE_MS)) return;
    const projects = [undefined, ...snapshot.projects].filter((project) => !this.#reviewed.get(project));
    for (const project of projects) this.#reviewed.set(project, true);
    this.#addChanges(this.#findings.clearedOf(this.#stored(projects.map(findingsStream), 0), snapshot));
  }

  /** The deaths that are waiting to be written, and that the history does not have yet. */
  newDeaths(): HistoryRecord[] {
    return this.#waiting.some(({ kind }) => kind === 'gone') ? this.#news().filter(({ kind }) => kind === 'gone') : [];
  }

  discard(isMistaken: (record: HistoryRecord) => boolean): void {
    this.#waiting = this.#waiting.filter((record) => !isMistaken(record));
  }

  /** After a failure it only tries again now and then, unless this is the `last` chance. */
  save(last = false): void {
    const now = this.#options.host.now();
    this.#waiting = this.#waiting.slice(this.failure ? -MAX_UNSAVED : 0);
    if (this.#waiting.length === 0 || (now < this.#retryAt && !last)) return;
    const news = this.#news();
    const failedAt = news.findIndex(({ at, ...fields }) => !this.#writer.append(streamOf(fields), at, fields));
    this.#waiting = failedAt < 0 ? [] : news.slice(failedAt);
    this.#retryAt = failedAt < 0 ? 0 : now + RETRY_MS;
    this.#writer.pruneIfDue();
  }

  #addChanges(changes: readonly FindingRecord[]): void {
    const at = this.#options.host.now();
    for (const change of changes)
      this.add({ ...change, at, id: `${change.finding.key}-${change.kind}-${at.toString(36)}`, writer: this.#name });
  }

  #stored(streams: readonly string[], since: number): HistoryRecord[] {
    if (streams.length === 0) return [];
    return new RecordReader(this.#options.host, HISTORY_STORE, { since, streams, parse: parseRecord }).read();
  }

  #news(): HistoryRecord[] {
    const waiting = new Set(this.#waiting);
    const [lasting, recent] = [true, false].map((isLasting) =>
      this.#waiting.filter((record) => (lookBackFor(record) === 0) === isLasting),
    );
    const stored = [lasting ?? [], recent ?? []].flatMap((records) =>
      this.#stored(
        records.map(streamOf),
        records.reduce((first, one) => Math.min(first, lookBackFor(one)), Infinity),
      ),
    );
    const storedIds = new Set(stored.map(({ id }) => id));
    return [...stored, ...this.#waiting.filter(({ id }) => !storedIds.has(id))]
      .sort((a, b) => a.at - b.at)
      .filter(new DuplicateFilter().isNew)
      .filter((record) => waiting.has(record));
  }
}
