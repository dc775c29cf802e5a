// Runs probes a few at a time, and keeps the latest result of each.
import pLimit from 'p-limit';
import type { Host } from '../../model/host.js';
import { MASK, type Masker } from '../../model/mask.js';
import type { Probe, Tools } from '../../model/snapshot.js';
import { abridged, messageOf, oneLine } from '../../model/text.js';
import type { Tool } from '../../model/tool.js';
import type { ProbeResult } from '../../probe/types.js';
import { RECENT_MS, type ServerObservations } from '../../model/observations.js';
import type { MonitorOptions } from '../options.js';
import { probeWithHeaders } from './command-headers.js';
import { type ListFacts, lateToolsOf, listFactsOf } from './offer.js';
import { readCachedProbe, writeCachedProbe } from './probe-cache.js';
import { probeRemedy } from './probe-remedy.js';
import type { ProbeTarget } from './target.js';

/** A probe mostly waits for its server. The limit is high so that a few that never answer leave room for the rest. */
const MAX_CONCURRENT_PROBES = 12;
const MAX_STDERR_LINES = 30;
const MAX_MESSAGE_LENGTH = 700;

type ListedTools = {
  readonly tools: readonly Tool[];
  readonly at: number;
  readonly source: Tools['source'];
  readonly facts?: ListFacts;
};

/** All of its text is masked. */
export type ProbeOutcome = ServerObservations['lastProbe'] & { readonly probe: Probe; readonly list?: ListedTools };

export type ProbeRecord = {
  outcome: ProbeOutcome;
  /** When the last attempt ended; for a cached list, when it was made. */
  triedAt?: number;
  /** The server once failed on a lock or a port, so two instances cannot run at once. */
  exclusive: boolean;
  /** What its header command last printed. Never stored. */
  headers?: Readonly<Record<string, string>>;
  running?: { readonly done: Promise<void>; readonly abort: AbortController };
};

/** Wraps the part of a probe in which its process runs, to check afterwards that agents' instances survived. */
type ProbeGuard = (work: () => Promise<void>) => Promise<void>;

export const PROBE_FAULT_PREFIX = 'mcptether could not probe: ';

/** The outcome of a listing that failed on our side, and so says nothing about the server. */
export function withOwnFault(before: ProbeOutcome, error: unknown): ProbeOutcome {
  return {
    ...before,
    probe: { state: 'skipped', message: PROBE_FAULT_PREFIX + oneLine(messageOf(error)), stderr: [] },
  };
}

export function outcomeWithoutList(state: Probe['state'], message?: string): ProbeOutcome {
  return { probe: { state, message, stderr: [] }, noise: [] };
}

export function stderrLines(text: string, masker: Masker): string[] {
  const lines = masker
    .text(text)
    .split('\n')
    .filter((line) => line.trim() !== '');
  return lines.slice(-MAX_STDERR_LINES).map((line) => line.slice(0, 400).trimEnd());
}

function outcomeOf(
  listing: ProbeResult,
  target: ProbeTarget,
  { now: clock, env: shell }: Host,
  before: ProbeOutcome,
): ProbeOutcome {
  const { launch, masker } = target;
  const now = clock();
  const at = new Date(now).toISOString();
  const masked = (text: string): string => abridged(masker.text(text), MAX_MESSAGE_LENGTH);
  if (listing.kind === 'needs-login') {
    return {
      probe: { state: 'needs-login', at, message: masked(listing.message), cause: 'login-needed', stderr: [] },
      noise: [],
    };
  }
  const stderr = stderrLines(listing.stderr, masker);
  const source = launch.transport === 'stdio' ? 'copy' : 'remote';
  if (listing.kind === 'failed') {
    const { cause } = listing.diagnosis;
    const { partial } = listing;
    return {
      probe: { state: 'failed', at, message: masked(listing.message), cause, stderr },
      remedy: masked(probeRemedy(listing, target, shell)),
      noise: [],
      incomplete: partial && masked(partial.reason),
      list: partial ? { tools: partial.tools, at: now, source, facts: listFactsOf(listing.seen, false) } : before.list,
    };
  }
  const facts = {
    ...listFactsOf(listing.seen, true),
    printsNoise: listing.noise.length > 0,
    lateTools: lateToolsOf(listing.tools, before),
  };
  return {
    probe: { state: 'ok', at, stderr },
    noise: listing.noise.map((line) => oneLine(masker.text(line), 120)),
    list: { tools: listing.tools, at: now, source, facts },
  };
}

export class Prober {
  readonly #options: MonitorOptions;
  readonly #changed: () => void;
  readonly #records = new Map<string, ProbeRecord>();
  readonly #limit = pLimit(MAX_CONCURRENT_PROBES);
  /** Probes of forgotten entries that have not ended yet. */
  #ending: Promise<void> = Promise.resolve();

  constructor(options: MonitorOptions, changed: () => void) {
    this.#options = options;
    this.#changed = changed;
  }

  record(target: ProbeTarget): ProbeRecord {
    const record = this.#records.get(target.key) ?? this.#fromCache(target);
    this.#records.set(target.key, record);
    return record;
  }

  #fromCache({ launch, cacheKey: memo }: ProbeTarget): ProbeRecord {
    const { host, useCachedProbes } = this.#options;
    const remote = launch.transport !== 'stdio';
    // A remote server is cheap to probe, so its cached result is used only by a run that starts no probes.
    const { list, failure, exclusive = false } = remote && !useCachedProbes ? {} : readCachedProbe(host, memo);
    const recent = (at: number): boolean => useCachedProbes === true && Math.abs(host.now() - at) < RECENT_MS;
    const probe: Probe =
      failure && recent(failure.at)
        ? { ...failure, state: 'failed', at: new Date(failure.at).toISOString(), stderr: [] }
        : { state: remote && list && recent(list.at) ? 'ok' : 'pending', stderr: [] };
    return {
      outcome: { probe, noise: [], list: list && { ...list, source: remote ? 'remote' : 'copy' } },
      triedAt: list?.at,
      exclusive,
    };
  }

  #writeCache(
    { cacheKey: memo, masker }: ProbeTarget,
    { outcome: { probe, list, incomplete }, exclusive, triedAt = 0 }: ProbeRecord,
  ): void {
    const failure =
      probe.state === 'failed' ? { at: triedAt, message: probe.message ?? '', cause: probe.cause } : undefined;
    // A masked name would not match a whitelist, so a list that holds a secret is asked for again instead.
    const holdsSecret = list !== undefined && masker.name(JSON.stringify([list.tools, list.facts])).includes(MASK);
    writeCachedProbe(this.#options.host, memo, {
      list: incomplete || holdsSecret ? undefined : list,
      failure,
      exclusive,
    });
  }

  markExclusive(target: ProbeTarget): void {
    const record = this.record(target);
    if (record.exclusive) return;
    record.exclusive = true;
    this.#writeCache(target, record);
  }

  /** Joins a probe that is already under way. Never rejects. */
  run(target: ProbeTarget, guard: ProbeGuard): Promise<void> {
    const record = this.record(target);
    if (!record.running) {
      const abort = new AbortController();
      const done = this.#limit(() => this.#probe(target, record, abort.signal, guard)).finally(() => {
        record.running = undefined;
        this.#changed();
      });
      record.running = { done, abort };
    }
    return record.running.done;
  }

  async #probe(target: ProbeTarget, record: ProbeRecord, signal: AbortSignal, guard: ProbeGuard): Promise<void> {
    try {
      const { listTools } = await import('../../probe/list-tools.js');
      if (signal.aborted) return;
      const { capabilities, http, root } = target;
      const { timeoutMs, host } = this.#options;
      await guard(async () => {
        if (signal.aborted) return;
        const { listing, ...probed } = await probeWithHeaders(target, record.headers, signal, ({ launch }) =>
          listTools(launch, { host, timeoutMs, capabilities, http, root, signal }),
        );
        record.headers = probed.headers;
        if (signal.aborted) return;
        const before = record.outcome.probe.state;
        record.triedAt = host.now();
        record.outcome = outcomeOf(listing, probed.target, host, record.outcome);
        record.exclusive ||= record.outcome.probe.cause === 'port-or-lock';
        this.#writeCache(probed.target, record);
        if (record.outcome.probe.state !== before) this.#changed();
      });
    } catch (error) {
      // Our own files can go while we run: an upgrade replaces the chunk that we had not loaded yet.
      record.triedAt = this.#options.host.now();
      record.outcome = withOwnFault(record.outcome, error);
      this.#options.onProbeFault?.(error);
    }
  }

  /** Ends the probes of every other entry, and forgets their results. */
  async keepOnly(keys: ReadonlySet<string>): Promise<void> {
    const dropped = [...this.#records].filter(([key]) => !keys.has(key));
    for (const [key, { running }] of dropped) {
      this.#records.delete(key);
      running?.abort.abort();
    }
    this.#ending = Promise.all([this.#ending, ...dropped.map(([, { running }]) => running?.done)]).then(
      () => undefined,
    );
    await this.#ending;
  }
}
