// Reads what wrappers have stored: their calls, and the definitions that their servers listed.
import * as z from 'zod';
import { CALL_STORE } from '../../files/call-store.js';
import { KnownDefinitions, type KnownList } from '../../files/known-definitions.js';
import { type LocatedRecord, RecordReader, type SkippedRecords } from '../../files/records/reader.js';
import type { Host } from '../../model/host.js';
import { pidExists } from '../../os/signals.js';
import type { CallSample } from './call-evidence.js';

const amount = z.number().nonnegative();
const recordSchema = z.object({
  at: amount.max(8.64e15),
  server: z.string(),
  cwd: z.string(),
  client: z.string(),
  wrapper: z.string().regex(/^[1-9]\d*-/),
  ended: z.array(
    z.object({
      tool: z.string(),
      calls: amount,
      failures: amount,
      times: z.record(z.string().regex(/^\d+(?:\.\d+)?$/), amount),
      largestResult: amount.optional(),
    }),
  ),
  running: z.array(z.string()),
});

type StoredCalls = z.infer<typeof recordSchema>;
type WrapperOrigin = Pick<StoredCalls, 'server' | 'cwd' | 'client'>;

/** All that the wrappers with one name have stored, for one folder and one client. */
export type WrapperUsage = WrapperOrigin & {
  readonly firstAt: number;
  readonly samples: readonly CallSample[];
  readonly list?: KnownList;
};

/** What one segment of the store has of an origin's calls. */
type SegmentCalls = { readonly firstAt: number; lastAt: number; samples: CallSample[] };

type OriginCalls = {
  readonly origin: WrapperOrigin;
  readonly bySegment: Map<string, SegmentCalls>;
  /** By wrapper: its latest record, if that has calls with no answer. */
  readonly unfinished: Map<string, LocatedRecord<StoredCalls>>;
};

const keyOf = ({ server, cwd, client }: WrapperOrigin): string => JSON.stringify([server, cwd, client]);

/** A call with no answer counts at once, and is a failure if its wrapper has died. */
function unfinishedSamples({ at, wrapper, running }: StoredCalls): CallSample[] {
  const failures = pidExists(Number.parseInt(wrapper, 10)) ? 0 : 1;
  return running.map((tool) => ({ tool, at, calls: 1, failures, times: {} }));
}

export class WrapperUsageReader {
  readonly #records: RecordReader<StoredCalls>;
  readonly #definitions: KnownDefinitions;
  readonly #calls = new Map<string, OriginCalls>();

  constructor(host: Host, since: number) {
    const parse = (record: unknown): StoredCalls | undefined => recordSchema.safeParse(record).data;
    this.#records = new RecordReader(host, CALL_STORE, { since, parse });
    this.#definitions = new KnownDefinitions(host);
  }

  get skipped(): SkippedRecords {
    return this.#records.skipped;
  }

  read(since: number): WrapperUsage[] {
    for (const record of this.#records.readLocated()) this.#take(record);
    this.#forget(since);
    const found = new Map<string, WrapperUsage>();
    for (const [key, { origin, bySegment, unfinished }] of this.#calls) {
      const segments = [...bySegment.values()];
      const samples = [
        ...segments.flatMap((segment) => segment.samples),
        ...[...unfinished.values()].flatMap(({ parsed }) => unfinishedSamples(parsed)),
      ];
      found.set(key, { ...origin, firstAt: Math.min(...segments.map(({ firstAt }) => firstAt)), samples });
    }
    // A list shows that a wrapper was there to count, even in a session with no call.
    for (const { server, cwd, lists } of this.#definitions.read()) {
      for (const list of lists.filter(({ seenBy }) => seenBy === 'wrapper')) {
        const origin = { server, cwd, client: list.client };
        const { firstAt = list.firstAt, samples = [] } = found.get(keyOf(origin)) ?? {};
        found.set(keyOf(origin), { ...origin, firstAt: Math.min(firstAt, list.firstAt), samples, list });
      }
    }
    return [...found.values()];
  }

  #take(record: LocatedRecord<StoredCalls>): void {
    const { at, server, cwd, client, wrapper, ended, running } = record.parsed;
    const origin = { server, cwd, client };
    const calls: OriginCalls = this.#calls.get(keyOf(origin)) ?? {
      origin,
      bySegment: new Map(),
      unfinished: new Map(),
    };
    this.#calls.set(keyOf(origin), calls);
    const segment = calls.bySegment.get(record.segment) ?? { firstAt: at, lastAt: at, samples: [] };
    calls.bySegment.set(record.segment, segment);
    segment.lastAt = Math.max(segment.lastAt, at);
    for (const sample of ended) segment.samples.push({ ...sample, at });
    if (running.length > 0) calls.unfinished.set(wrapper, record);
    else calls.unfinished.delete(wrapper);
  }

  /** Drops what is from before `since` or has left the store, so that the store's cap also bounds an open monitor. */
  #forget(since: number): void {
    const isKept = (segment: string, at: number): boolean => at >= since && this.#records.hasSegment(segment);
    for (const [key, { bySegment, unfinished }] of this.#calls) {
      for (const [segment, calls] of bySegment) {
        if (!isKept(segment, calls.lastAt)) bySegment.delete(segment);
        else if (calls.firstAt < since) calls.samples = calls.samples.filter(({ at }) => at >= since);
      }
      for (const [wrapper, { segment, at }] of unfinished) if (!isKept(segment, at)) unfinished.delete(wrapper);
      if (bySegment.size === 0) this.#calls.delete(key);
    }
  }
}
