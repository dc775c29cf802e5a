import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ConfigEntry, ResolvedConfig } from '../../clients/adapter.js';
import { resolveSafely } from '../../clients/discovery.js';
import type { Files } from '../../files/files.js';
import { groupBy } from '../../model/group-by.js';
import type { Host } from '../../model/host.js';
import type { Draft } from '../draft.js';
import type { PlanItem } from '../steps/context.js';
import type { RepairInput } from '../input.js';
import { OneServerView, type SeparableTable, separableTables } from '../one-server-view.js';
import { harmIn } from './harm.js';
import { type Viewpoint, viewpointsOf } from './viewpoints.js';

/** What a viewpoint has before any edit. */
type UneditedConfig = {
  readonly resolution: ResolvedConfig;
  readonly byName: ReadonlyMap<string, readonly ConfigEntry[]>;
  readonly tables: readonly SeparableTable[];
};

/**
 * The safety check on a plan. It resolves every client's servers from the files before and after the edits, and looks
 * for harm in the difference: see harm.ts.
 */
export class Guard {
  readonly #input: RepairInput;
  readonly #host: Host;
  readonly #unedited: Draft;
  readonly #before = new Map<Viewpoint, UneditedConfig>();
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

  /** The first harm that the draft does from one viewpoint, as a sentence. With `only`, to that server alone. */
  harmFrom(viewpoint: Viewpoint, draft: Draft, items: readonly PlanItem[], only?: string): string | undefined {
    const { resolution: before, byName: old, tables } = this.#uneditedFrom(viewpoint);
    const after = this.#resolve(viewpoint, only === undefined ? draft : new OneServerView(draft, tables, only));
    const now = groupBy(after.entries, ({ name }) => name);
    for (const name of only === undefined ? new Set([...old.keys(), ...now.keys()]) : [only]) {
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

  #resolve(viewpoint: Viewpoint, files: Files): ResolvedConfig {
    return resolveSafely(viewpoint.adapter, { ...viewpoint, host: this.#host, files });
  }

  #uneditedFrom(viewpoint: Viewpoint): UneditedConfig {
    const known = this.#before.get(viewpoint);
    if (known) return known;
    const resolution = this.#resolve(viewpoint, this.#unedited);
    const { entries } = resolution;
    const config = { resolution, byName: groupBy(entries, ({ name }) => name), tables: separableTables(entries) };
    this.#before.set(viewpoint, config);
    return config;
  }
}
