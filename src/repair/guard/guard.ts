import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ResolvedConfig } from '../../clients/adapter.js';
import { resolveSafely } from '../../clients/discovery.js';
import { groupBy } from '../../model/group-by.js';
import type { Host } from '../../model/host.js';
import type { Draft } from '../draft.js';
import type { PlanItem } from '../steps/context.js';
import type { RepairInput } from '../input.js';
import { harmIn } from './harm.js';
import { type Viewpoint, viewpointsOf } from './viewpoints.js';

/**
 * The safety check on a plan. It resolves every client's servers from the files before and after the edits, and looks
 * for harm in the difference: see harm.ts.
 */
export class Guard {
  readonly #input: RepairInput;
  readonly #host: Host;
  readonly #unedited: Draft;
  readonly #before = new Map<Viewpoint, ResolvedConfig>();
  #viewpoints: readonly Viewpoint[] | undefined;

  constructor(input: RepairInput, host: Host, unedited: Draft) {
    this.#input = input;
    this.#host = host;
    this.#unedited = unedited;
  }

  /**
   * The viewpoints that the draft harms. Yields to the event loop between them, so that the monitor stays responsive.
   */
  async harmed(draft: Draft, items: readonly PlanItem[]): Promise<Viewpoint[]> {
    this.#viewpoints ??= await viewpointsOf(this.#input, this.#host, this.#unedited);
    const harmed: Viewpoint[] = [];
    for (const viewpoint of this.#viewpoints) {
      await nextTurn();
      if (this.harmFrom(viewpoint, draft, items)) harmed.push(viewpoint);
    }
    return harmed;
  }

  /** The first harm that the draft does from one viewpoint, as a sentence. */
  harmFrom(viewpoint: Viewpoint, draft: Draft, items: readonly PlanItem[]): string | undefined {
    const resolve = (files: Draft): ResolvedConfig =>
      resolveSafely(viewpoint.adapter, { ...viewpoint, host: this.#host, files });
    const before = this.#before.get(viewpoint) ?? resolve(this.#unedited);
    this.#before.set(viewpoint, before);
    const after = resolve(draft);
    const old = groupBy(before.entries, ({ name }) => name);
    const now = groupBy(after.entries, ({ name }) => name);
    for (const name of new Set([...old.keys(), ...now.keys()])) {
      const listed = this.#input.snapshot.servers.filter((server) => server.name === name);
      const harm = harmIn({
        viewpoint,
        name,
        before: { resolution: before, entries: old.get(name) ?? [] },
        after: { resolution: after, entries: now.get(name) ?? [] },
        draft,
        items,
        tools: listed.flatMap(({ tools }) => tools?.offered ?? []),
      });
      if (harm) return harm;
    }
    return undefined;
  }
}
