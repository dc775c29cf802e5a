import type { Masker } from '../../model/mask.js';
import { oneLine } from '../../model/text.js';
import type { Wrapper, Wrappers } from '../../supervisor/reader/wrappers.js';
import type { MonitorOptions } from '../options.js';
import { type ProbeOutcome, outcomeWithoutList } from './prober.js';

const INTERVAL_MS = 10_000;

type LiveListRecord = {
  outcome: ProbeOutcome;
  triedAt?: number;
  serverPid?: number | null;
  running?: Promise<void>;
  asked?: boolean;
};

/** Tool lists from the agent's own instance, through its wrapper. */
export class LiveLists {
  readonly #options: MonitorOptions;
  readonly #wrappers: Wrappers;
  readonly #changed: () => void;
  readonly #records = new Map<string, LiveListRecord>();

  constructor(options: MonitorOptions, wrappers: Wrappers, changed: () => void) {
    this.#options = options;
    this.#wrappers = wrappers;
    this.#changed = changed;
  }

  isDue({ id, status, answering }: Wrapper): boolean {
    const live = this.#records.get(id);
    if (!answering || status?.state !== 'up' || live?.running) return false;
    if (live?.triedAt === undefined) return true;
    const stale = live.serverPid !== status.serverPid || this.#options.host.now() - live.triedAt >= INTERVAL_MS;
    return stale && this.#options.probing === 'paced';
  }

  list(wrapper: Wrapper, masker: Masker, asked: boolean): Promise<void> {
    const live = this.#records.get(wrapper.id) ?? { outcome: outcomeWithoutList('pending') };
    this.#records.set(wrapper.id, live);
    live.asked ||= asked;
    live.running ??= this.#ask(wrapper, masker, live.outcome).then((outcome) => {
      this.#records.set(wrapper.id, {
        outcome,
        triedAt: this.#options.host.now(),
        serverPid: wrapper.status?.serverPid,
      });
      // An unchanged list needs no redraw. Its new time shows with the next snapshot.
      const same = outcome.list?.tools === live.outcome.list?.tools && outcome.probe.state === live.outcome.probe.state;
      if (live.asked || !same) this.#changed();
    });
    return live.running;
  }

  async #ask({ id, status }: Wrapper, masker: Masker, before: ProbeOutcome): Promise<ProbeOutcome> {
    const answer = await this.#wrappers.listTools(id, this.#options.timeoutMs);
    const at = new Date(this.#options.host.now()).toISOString();
    if (answer.kind !== 'failed') {
      const { describeTools } = await import('../../probe/describe-tools.js');
      const tools = answer.kind === 'listed' ? describeTools(answer.tools) : (before.list?.tools ?? []);
      return { probe: { state: 'ok', at, stderr: [] }, noise: [], list: { tools, at: answer.at, source: 'live' } };
    }
    // A server that is busy with a call, or on its way back, is for the supervision rules to judge.
    const now = this.#wrappers.list().find((wrapper) => wrapper.id === id)?.status;
    const excused = now?.state !== 'up' || now.serverPid !== status?.serverPid || now.calls.inFlight > 0;
    return {
      ...before,
      probe: { state: excused ? 'skipped' : 'failed', at, message: oneLine(masker.text(answer.message)), stderr: [] },
    };
  }

  of({ id, status, answering }: Wrapper): ProbeOutcome {
    const live = this.#records.get(id);
    if (live?.running && (live.asked || live.triedAt === undefined))
      return { ...live.outcome, probe: { ...live.outcome.probe, state: 'running' } };
    if (live) return live.outcome;
    if (this.#options.probing === 'never') return outcomeWithoutList('skipped', 'probes are off');
    return outcomeWithoutList(
      'skipped',
      answering ? `the live instance is ${status?.state ?? 'starting'}` : 'its wrapper does not answer',
    );
  }

  forgetEnded(): void {
    if (this.#records.size === 0) return;
    const alive = new Set(this.#wrappers.list().flatMap((wrapper) => (wrapper.alive ? wrapper.id : [])));
    for (const id of this.#records.keys()) if (!alive.has(id)) this.#records.delete(id);
  }
}
