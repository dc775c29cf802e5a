// Reads what wrappers have stored: their calls, and the definitions that their servers listed.
import * as z from 'zod';
import { CALL_STORE } from '../../files/call-store.js';
import { KnownDefinitions, type KnownList } from '../../files/known-definitions.js';
import { RecordReader, type SkippedRecords } from '../../files/records/reader.js';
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

type OriginCalls = {
  readonly origin: WrapperOrigin;
  readonly firstAt: number;
  samples: CallSample[];
  /** By wrapper: its latest record, if that has calls with no answer. */
  readonly unfinished: Map<string, StoredCalls>;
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

  /** Calls from before `since` are forgotten, so that a monitor which is left open does not grow. */
  read(since: number): WrapperUsage[] {
    for (const record of this.#records.read()) this.#take(record);
    const found = new Map<string, WrapperUsage>();
    for (const [key, calls] of this.#calls) {
      calls.samples = calls.samples.filter(({ at }) => at >= since);
      const samples = [...calls.samples, ...[...calls.unfinished.values()].flatMap(unfinishedSamples)];
      found.set(key, { ...calls.origin, firstAt: calls.firstAt, samples });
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

  #take(record: StoredCalls): void {
    const { at, server, cwd, client, wrapper, ended, running } = record;
    const origin = { server, cwd, client };
    const calls: OriginCalls = this.#calls.get(keyOf(origin)) ?? {
      origin,
      firstAt: at,
      samples: [],
      unfinished: new Map(),
    };
    this.#calls.set(keyOf(origin), calls);
    for (const sample of ended) calls.samples.push({ ...sample, at });
    if (running.length > 0) calls.unfinished.set(wrapper, record);
    else calls.unfinished.delete(wrapper);
  }
}
