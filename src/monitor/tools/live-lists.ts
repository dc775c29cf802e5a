import type { RegisteredServer } from '../../clients/discovery.js';
import { oneLine } from '../../model/text.js';
import type { Tool } from '../../model/tool.js';
import type { Wrapper, Wrappers } from '../../supervisor/reader/wrappers.js';
import type { MonitorOptions } from '../options.js';
import { type ProbeOutcome, outcomeWithoutList, withOwnFault } from './prober.js';

const INTERVAL_MS = 10_000;

type LiveListRecord = {
  outcome: ProbeOutcome;
  triedAt?: number;
  serverPid?: number | null;
  running?: Promise<void>;
  asked?: boolean;
};

/** The SDK is slow to load, so its schema is applied only for a client that applies it too. */
async function describe(definitions: readonly unknown[], { configs }: RegisteredServer): Promise<Tool[]> {
  const { describeTools } = await import('../../probe/describe-tools.js');
  const tools = describeTools(definitions);
  if (!configs.some(({ adapter }) => adapter.accepts.faults['sdk-schema'])) return tools;
  const { withSdkFaults } = await import('../../probe/sdk-faults.js');
  return withSdkFaults(tools, definitions);
}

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

  list(wrapper: Wrapper, server: RegisteredServer, asked: boolean): Promise<void> {
    const live = this.#records.get(wrapper.id) ?? { outcome: outcomeWithoutList('pending') };
    this.#records.set(wrapper.id, live);
    live.asked ||= asked;
    const faulted = (error: unknown): ProbeOutcome => {
      this.#options.onProbeFault?.(error);
      return withOwnFault(live.outcome, error);
    };
    live.running ??= this.#ask(wrapper, server, live.outcome)
      .catch(faulted)
      .then((outcome) => {
        this.#records.set(wrapper.id, {
          outcome,
          triedAt: this.#options.host.now(),
          serverPid: wrapper.status?.serverPid,
        });
        // An unchanged list needs no redraw. Its new time shows with the next snapshot.
        const same =
          outcome.list?.tools === live.outcome.list?.tools && outcome.probe.state === live.outcome.probe.state;
        if (live.asked || !same) this.#changed();
      });
    return live.running;
  }

  async #ask({ id, pid, status }: Wrapper, server: RegisteredServer, before: ProbeOutcome): Promise<ProbeOutcome> {
    const answer = await this.#wrappers.listTools(id, this.#options.timeoutMs);
    const at = new Date(this.#options.host.now()).toISOString();
    if (answer.kind !== 'failed') {
      const tools = answer.kind === 'listed' ? await describe(answer.tools, server) : (before.list?.tools ?? []);
      return { probe: { state: 'ok', at, stderr: [] }, noise: [], list: { tools, at: answer.at, source: 'live' } };
    }
    // A server that is busy with a call, or on its way back, is for the supervision rules to judge.
    const now = this.#wrappers.list().find((wrapper) => wrapper.id === id)?.status;
    const excused = now?.state !== 'up' || now.serverPid !== status?.serverPid || now.calls.inFlight > 0;
    // The pages that the client itself fetched are what its model has.
    const { toolPages = [], evidence } = now ?? {};
    const fetched = !before.list && toolPages.length > 0 ? evidence?.tools : undefined;
    return {
      ...before,
      wrapperPid: pid,
      list: fetched ? { tools: await describe(toolPages.flat(), server), at: fetched.at, source: 'live' } : before.list,
      incomplete: fetched?.isComplete === false ? 'only some of its tools were listed' : before.incomplete,
      probe: {
        state: excused ? 'skipped' : 'failed',
        at,
        message: oneLine(server.masker.text(answer.message)),
        stderr: [],
      },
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
