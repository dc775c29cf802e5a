// Joins what a server's tools cost with how they were used.
import type { Adapter } from '../../clients/adapter.js';
import type { ServerConfig } from '../../clients/discovery.js';
import type { KnownTool } from '../../files/known-definitions.js';
import { groupBy } from '../../model/group-by.js';
import type { Environment } from '../../model/host.js';
import { type DefinitionSummary, estimateTokens } from '../../model/tool-definition.js';
import type { ServerUsage, ToolUsage } from '../../model/tool-usage.js';
import { type CallEvidence, ownSpelling, totalsOf } from './call-evidence.js';

export type ToolCost = Pick<
  ToolUsage,
  'name' | 'loading' | 'definitionBytes' | 'estimatedTokens' | 'estimatedContextTokens'
>;

/** Its name is masked. A tool that the server's own filter removes has no definition. */
export type OfferedTool = {
  readonly name: string;
  readonly isHidden: boolean;
  readonly definition?: DefinitionSummary;
};

function costOf(
  { name, definition }: Omit<OfferedTool, 'isHidden'>,
  loading: ToolCost['loading'],
  fullName = name,
): ToolCost {
  const estimatedTokens = definition?.tokens ?? null;
  const inContext = { always: estimatedTokens, varies: estimatedTokens, hidden: 0, 'not-offered': 0 };
  return {
    name,
    loading,
    definitionBytes: definition?.bytes ?? null,
    estimatedTokens,
    estimatedContextTokens: loading === 'on-demand' ? estimateTokens(fullName) : inContext[loading],
  };
}

/** `shell` stands for the client's environment where its adapter knows no better. */
export function costsFor(
  tools: readonly OfferedTool[],
  { adapter, winner, entries, resolution }: ServerConfig,
  shell: Environment,
): ToolCost[] {
  // A headless agent runs an entry that nobody has approved, and its tools cost as much there.
  const entry = winner ?? entries.find(({ state }) => state === 'unapproved');
  return tools.map((tool) => {
    if (tool.isHidden || !entry) return costOf(tool, 'hidden');
    const loading = adapter.usage?.loading?.(entry, resolution.env ?? shell, tool.definition) ?? 'always';
    return costOf(tool, loading, adapter.qualify(entry.name, tool.name)[0]);
  });
}

/** For a server with no entry, which would have said how its client loads it. */
export function costsWithoutEntry(tools: readonly KnownTool[], adapter: Adapter | undefined): ToolCost[] {
  return tools.map((tool) =>
    costOf({ name: tool.name, definition: tool }, adapter?.usage?.loading ? 'varies' : 'always'),
  );
}

/** `costs` is undefined if the server's list of tools is unknown. */
export function describeUsage(
  costs: readonly ToolCost[] | undefined,
  { samples, sources, firstAt, isPartial }: CallEvidence,
  adapter: Adapter | undefined,
): ServerUsage {
  const offered = new Set(costs?.map(({ name }) => name));
  const spelt = ownSpelling(adapter, [...offered]);
  // Only a log has a client's spelling. A wrapper has the name as it was sent, which may be a model's slip.
  const byTool = groupBy(samples, ({ tool, isLogged }) => (isLogged ? spelt(tool) : tool));
  const others = [...byTool.keys()]
    .filter((name) => !offered.has(name))
    .map((name) => costOf({ name }, costs ? 'not-offered' : 'varies'));
  const isComplete = sources.length > 0 && !isPartial;
  return {
    sources: [...sources],
    countedSince: firstAt === undefined ? undefined : new Date(firstAt).toISOString(),
    partial: (sources.length > 0 && isPartial) || undefined,
    listed: costs !== undefined,
    tools: [...(costs ?? []), ...others].map((cost) => ({
      ...cost,
      ...totalsOf(byTool.get(cost.name) ?? [], isComplete),
    })),
  };
}
