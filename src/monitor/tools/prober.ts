// Runs probes a few at a time, and keeps the latest result of each.
import type { Host } from '../../model/host.js';
import type { Masker } from '../../model/mask.js';
import type { Probe, Tools } from '../../model/snapshot.js';
import { oneLine } from '../../model/text.js';
import type { Tool } from '../../model/tool.js';
import type { Listing } from '../../probe/listing.js';
import type { ServerFacts } from '../../rules/facts.js';
import { recall, remember } from './remembered.js';
import type { Target } from './target.js';

/** Each waits mostly on its server. A few that never answer must leave room for the rest. */
const AT_ONCE = 12;
const STDERR_LINES = 30;
const UNDECLARED = { kind: 'undeclared', detail: 'the server does not declare the tools capability' } as const;

export type ToolListing = { readonly tools: readonly Tool[]; readonly at: number; readonly source: Tools['source'] };

/** All of its text is masked. */
export type Outcome = ServerFacts['probed'] & { readonly probe: Probe; readonly list?: ToolListing };

export type Slot = {
  outcome: Outcome;
  /** When the last attempt ended; for a remembered list, when it was made. */
  triedAt?: number;
  exclusive: boolean;
  running?: { readonly done: Promise<void>; readonly abort: AbortController };
};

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

function outcomeOf(listing: Listing, { launch, masker }: Target, now: number, before: Outcome): Outcome {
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
      remedy: say(remedy),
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
  readonly #host: Host;
  readonly #timeoutMs: number;
  readonly #changed: () => void;
  readonly #slots = new Map<string, Slot>();
  readonly #waiting: (() => void)[] = [];
  #busy = 0;

  constructor(host: Host, timeoutMs: number, changed: () => void) {
    this.#host = host;
    this.#timeoutMs = timeoutMs;
    this.#changed = changed;
  }

  slot(target: Target): Slot {
    let slot = this.#slots.get(target.key);
    if (!slot) {
      const { list, exclusive = false } = target.launch.transport === 'stdio' ? recall(this.#host, target.memo) : {};
      slot = {
        outcome: { ...unlisted('pending'), list: list && { ...list, source: 'copy' } },
        triedAt: list?.at,
        exclusive,
      };
      this.#slots.set(target.key, slot);
    }
    return slot;
  }

  markExclusive(target: Target): void {
    const slot = this.slot(target);
    if (slot.exclusive) return;
    slot.exclusive = true;
    remember(this.#host, target.memo, { list: slot.outcome.list, exclusive: true });
  }

  /** Joins a probe that is already under way. Never rejects. */
  run(target: Target): Promise<void> {
    const slot = this.slot(target);
    if (!slot.running) {
      const abort = new AbortController();
      const done = this.#probe(target, slot, abort.signal).finally(() => {
        slot.running = undefined;
        this.#changed();
      });
      slot.running = { done, abort };
    }
    return slot.running.done;
  }

  async #probe(target: Target, slot: Slot, signal: AbortSignal): Promise<void> {
    if (this.#busy < AT_ONCE) this.#busy += 1;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const { listTools } = await import('../../probe/list-tools.js');
      if (signal.aborted) return;
      const { launch, capabilities, root } = target;
      const listing = await listTools(launch, { timeoutMs: this.#timeoutMs, capabilities, root, signal });
      if (signal.aborted) return;
      slot.triedAt = this.#host.now();
      slot.outcome = outcomeOf(listing, target, slot.triedAt, slot.outcome);
      const { probe, list, incomplete } = slot.outcome;
      if (probe.cause === 'port-or-lock') this.markExclusive(target);
      if (probe.state === 'ok' && list?.source === 'copy' && !incomplete)
        remember(this.#host, target.memo, { list, exclusive: slot.exclusive });
    } catch (error) {
      // Our own files can go while we run: an upgrade replaces the chunk that we had not loaded yet.
      slot.triedAt = this.#host.now();
      slot.outcome = {
        ...slot.outcome,
        probe: { state: 'skipped', message: `mcptether could not probe: ${oneLine(String(error))}`, stderr: [] },
      };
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
    await Promise.all(dropped.flatMap(([, { running }]) => running?.done ?? []));
  }
}
