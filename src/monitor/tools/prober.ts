// Runs probes a few at a time, and keeps the latest result of each.
import type { Environment, Host } from '../../model/host.js';
import { MASK, type Masker } from '../../model/mask.js';
import type { Probe, Tools } from '../../model/snapshot.js';
import { messageOf, oneLine } from '../../model/text.js';
import type { Tool } from '../../model/tool.js';
import type { ProbeResult } from '../../probe/types.js';
import { RECENT_MS, type ServerObservations } from '../../model/observations.js';
import type { MonitorOptions } from '../options.js';
import { recall, remember } from './remembered.js';
import type { Target } from './target.js';

/** Each waits mostly on its server. A few that never answer must leave room for the rest. */
const AT_ONCE = 12;
const STDERR_LINES = 30;
const UNDECLARED = { kind: 'undeclared', detail: 'the server does not declare the tools capability' } as const;

type ToolListing = { readonly tools: readonly Tool[]; readonly at: number; readonly source: Tools['source'] };

/** All of its text is masked. */
export type Outcome = ServerObservations['lastProbe'] & { readonly probe: Probe; readonly list?: ToolListing };

type Slot = {
  outcome: Outcome;
  /** When the last attempt ended; for a remembered list, when it was made. */
  triedAt?: number;
  exclusive: boolean;
  running?: { readonly done: Promise<void>; readonly abort: AbortController };
};

/** Runs the part of a probe in which its process lives. */
type Around = (work: () => Promise<void>) => Promise<void>;

export function unlisted(state: Probe['state'], message?: string): Outcome {
  return { probe: { state, message, stderr: [] }, noise: [] };
}

export function stderrLines(text: string, masker: Masker): string[] {
  const lines = masker
    .text(text)
    .split('\n')
    .filter((line) => line.trim() !== '');
  return lines.slice(-STDERR_LINES).map((line) => line.slice(0, 400).trimEnd());
}

/** How a failed copy differed from one that the user would start in this terminal. */
function circumstances({ launch, away }: Target, stderr: string, shell: Environment): string[] {
  const given = launch.transport === 'stdio' ? { ...launch.inherited, ...launch.env } : shell;
  const withheld = stderr
    .match(/\b[A-Z][A-Z\d]*_[A-Z\d_]+\b/g)
    ?.find((name) => shell[name] && given[name] === undefined);
  if (withheld) return [`Your shell has ${withheld}, but this client does not pass it on: set it in the entry.`];
  return away ? ['It was started in your home folder, since this one is not trusted: try --trust-project.'] : [];
}

function outcomeOf(listing: ProbeResult, target: Target, { now: clock, env: shell }: Host, before: Outcome): Outcome {
  const { launch, masker } = target;
  const now = clock();
  const at = new Date(now).toISOString();
  const say = (text: string): string => oneLine(masker.text(text));
  if (listing.kind === 'needs-login') {
    return {
      probe: { state: 'needs-login', at, message: say(listing.message), cause: 'login-needed', stderr: [] },
      noise: [],
    };
  }
  const stderr = stderrLines(listing.stderr, masker);
  if (listing.kind === 'failed') {
    const { cause, remedy } = listing.diagnosis;
    return {
      probe: { state: 'failed', at, message: say(listing.message), cause, stderr },
      remedy: say([...circumstances(target, listing.stderr, shell), remedy].join(' ')),
      noise: [],
      list: before.list,
    };
  }
  const incomplete = listing.incomplete && say(listing.incomplete);
  const tools = listing.undeclared
    ? listing.tools.map((tool) => ({ ...tool, faults: [UNDECLARED, ...tool.faults] }))
    : listing.tools;
  return {
    probe: { state: 'ok', at, message: incomplete, stderr },
    noise: listing.noise.map((line) => oneLine(masker.text(line), 120)),
    incomplete,
    list: { tools, at: now, source: launch.transport === 'stdio' ? 'copy' : 'remote' },
  };
}

export class Prober {
  readonly #options: MonitorOptions;
  readonly #changed: () => void;
  readonly #slots = new Map<string, Slot>();
  readonly #waiting: (() => void)[] = [];
  /** Probes of forgotten entries that have not ended yet. */
  #ending: Promise<void> = Promise.resolve();
  #busy = 0;

  constructor(options: MonitorOptions, changed: () => void) {
    this.#options = options;
    this.#changed = changed;
  }

  slot(target: Target): Slot {
    const slot = this.#slots.get(target.key) ?? this.#recalled(target);
    this.#slots.set(target.key, slot);
    return slot;
  }

  #recalled({ launch, memo }: Target): Slot {
    const { host, useCachedProbes } = this.#options;
    const remote = launch.transport !== 'stdio';
    // A remote server is cheap to ask, so only a run that may not ask goes by what it last said.
    const { list, failure, exclusive = false } = remote && !useCachedProbes ? {} : recall(host, memo);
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

  #remember({ memo, masker }: Target, { outcome: { probe, list, incomplete }, exclusive, triedAt = 0 }: Slot): void {
    const failure =
      probe.state === 'failed' ? { at: triedAt, message: probe.message ?? '', cause: probe.cause } : undefined;
    // A masked name would not match a whitelist, so a list that holds a secret is asked for again instead.
    const holdsSecret = list !== undefined && masker.name(JSON.stringify(list.tools)).includes(MASK);
    remember(this.#options.host, memo, { list: incomplete || holdsSecret ? undefined : list, failure, exclusive });
  }

  markExclusive(target: Target): void {
    const slot = this.slot(target);
    if (slot.exclusive) return;
    slot.exclusive = true;
    this.#remember(target, slot);
  }

  /** Joins a probe that is already under way. Never rejects. */
  run(target: Target, around: Around): Promise<void> {
    const slot = this.slot(target);
    if (!slot.running) {
      const abort = new AbortController();
      const done = this.#probe(target, slot, abort.signal, around).finally(() => {
        slot.running = undefined;
        this.#changed();
      });
      slot.running = { done, abort };
    }
    return slot.running.done;
  }

  async #probe(target: Target, slot: Slot, signal: AbortSignal, around: Around): Promise<void> {
    if (this.#busy < AT_ONCE) this.#busy += 1;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const { listTools } = await import('../../probe/list-tools.js');
      if (signal.aborted) return;
      const { launch, capabilities, root } = target;
      const { timeoutMs, host } = this.#options;
      await around(async () => {
        if (signal.aborted) return;
        const listing = await listTools(launch, { timeoutMs, capabilities, root, env: host.env, signal });
        if (signal.aborted) return;
        const before = slot.outcome.probe.state;
        slot.triedAt = host.now();
        slot.outcome = outcomeOf(listing, target, host, slot.outcome);
        slot.exclusive ||= slot.outcome.probe.cause === 'port-or-lock';
        this.#remember(target, slot);
        if (slot.outcome.probe.state !== before) this.#changed();
      });
    } catch (error) {
      // Our own files can go while we run: an upgrade replaces the chunk that we had not loaded yet.
      slot.triedAt = this.#options.host.now();
      slot.outcome = {
        ...slot.outcome,
        probe: { state: 'skipped', message: `mcptether could not probe: ${oneLine(messageOf(error))}`, stderr: [] },
      };
      this.#options.onProbeFault?.(error);
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#busy -= 1;
    }
  }

  /** Ends the probes of every other entry, and forgets their results. */
  async keepOnly(keys: ReadonlySet<string>): Promise<void> {
    const dropped = [...this.#slots].filter(([key]) => !keys.has(key));
    for (const [key, { running }] of dropped) {
      this.#slots.delete(key);
      running?.abort.abort();
    }
    this.#ending = Promise.all([this.#ending, ...dropped.map(([, { running }]) => running?.done)]).then(
      () => undefined,
    );
    await this.#ending;
  }
}
