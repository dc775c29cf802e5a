import { RecordReader, type SkippedRecords } from '../../files/records/reader.js';
import { HISTORY_STORE, type HistoryRecord } from '../../model/history.js';
import type { Host } from '../../model/host.js';
import type { MonitorOptions } from '../options.js';
import { DuplicateFilter } from './duplicates.js';
import { parseRecord } from './parse-record.js';

/** Which records a command or a screen is about. An empty list lets all through. */
export type HistoryScope = {
  readonly servers: readonly string[];
  readonly projects: readonly string[];
  readonly clients: readonly string[];
};

/** Without `--project`, the history of every project counts: the agents that it tells of have often ended. */
export function historyScopeOf({ servers, clients, projects, followAgents }: MonitorOptions): HistoryScope {
  return { servers, clients, projects: followAgents ? [] : projects };
}

export function isInScope({ servers, projects, clients }: HistoryScope, record: HistoryRecord): boolean {
  const allows = (wanted: readonly string[], value: string | null | undefined): boolean =>
    wanted.length === 0 || wanted.includes(value ?? '');
  return allows(servers, record.server) && allows(projects, record.project) && allows(clients, record.client);
}

/** A wrapper records its start before the handshake names its client, and perhaps before its agent has a session file. */
function withLaterKnowledge(records: readonly HistoryRecord[]): HistoryRecord[] {
  const known = new Map<string | undefined, HistoryRecord>();
  for (const record of records) if (record.client && !known.has(record.wrapper)) known.set(record.wrapper, record);
  return records.map((record) => {
    const later = record.wrapper && !record.client ? known.get(record.wrapper) : undefined;
    return later ? { ...record, client: later.client, project: later.project, sessionId: later.sessionId } : record;
  });
}

/** Reads the history from a time on, with each event once. */
export class HistoryReader {
  readonly #records: RecordReader<HistoryRecord>;
  readonly #duplicates = new DuplicateFilter();

  constructor(host: Host, since: number, until?: number) {
    this.#records = new RecordReader(host, HISTORY_STORE, { since, until, parse: parseRecord });
  }

  get skipped(): SkippedRecords {
    return this.#records.skipped;
  }

  /** The start of the first day that has any record, in the range or not. Known after a `read`. */
  get firstDay(): number | undefined {
    return this.#records.firstDay;
  }

  /** What has been written since the last call, oldest first. `unsaved` are records that could not be written. */
  read(unsaved: readonly HistoryRecord[] = []): HistoryRecord[] {
    const records = [...this.#records.read(), ...unsaved].sort((a, b) => a.at - b.at);
    return withLaterKnowledge(records.filter(this.#duplicates.isNew));
  }
}
