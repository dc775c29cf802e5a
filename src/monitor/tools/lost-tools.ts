import type { Tools } from '../../model/snapshot.js';
import { RECENT_MS } from '../../model/observations.js';

type ToolHistory = { readonly offered: readonly string[]; readonly lost: ReadonlyMap<string, number> };

/**
 * Tools that a server has stopped offering. An agent's instance and a probe may rightly list different tools, so a
 * list is compared only with an earlier one from the same source.
 */
export class LostTools {
  readonly #seen = new Map<string, Partial<Record<Tools['source'], ToolHistory>>>();

  lost(serverId: string, source: Tools['source'], offered: readonly string[], now: number): string[] {
    const sources = this.#seen.get(serverId) ?? {};
    this.#seen.set(serverId, sources);
    const before = sources[source];
    if (before?.offered !== offered) {
      const present = new Set(offered);
      const missing = [...(before?.lost ?? []), ...(before?.offered ?? []).map((name) => [name, now] as const)];
      sources[source] = {
        offered,
        lost: new Map(missing.filter(([name, at]) => !present.has(name) && now - at < RECENT_MS)),
      };
    }
    return [...(sources[source]?.lost ?? [])].flatMap(([name, at]) => (now - at < RECENT_MS ? name : []));
  }

  keepOnly(serverIds: ReadonlySet<string>): void {
    for (const id of this.#seen.keys()) if (!serverIds.has(id)) this.#seen.delete(id);
  }
}
