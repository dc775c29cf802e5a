// What each of a server's tools costs and how it was used: part of the snapshot, and what `tools` prints.
import type * as z from 'zod';
import type { ClientId } from './client.js';
import type { serverUsageSchema, toolUsageSchema } from './tool-usage-schema.js';

export type ServerUsage = Readonly<z.infer<typeof serverUsageSchema>>;
export type ToolUsage = Readonly<z.infer<typeof toolUsageSchema>>;
export type UsageSource = ServerUsage['sources'][number];

/** A server's tools that reach the model, added up. Each token count is an estimate, and each null is unknown. */
export type UsageSummary = {
  /** `on-demand` or `varies` if any of them is. */
  readonly loading: ToolUsage['loading'];
  readonly estimatedTokens: number | null;
  readonly estimatedContextTokens: number | null;
  readonly unusedTools: number | null;
  readonly estimatedUnusedTokens: number | null;
};

export function reachesModel({ loading }: Pick<ToolUsage, 'loading'>): boolean {
  return loading !== 'hidden' && loading !== 'not-offered';
}

export function summariseUsage({ tools, listed, sources, partial }: ServerUsage): UsageSummary {
  const sum = (some: readonly ToolUsage[], field: 'estimatedTokens' | 'estimatedContextTokens'): number | null =>
    listed && some.every((tool) => tool[field] !== null)
      ? some.reduce((total, tool) => total + (tool[field] ?? 0), 0)
      : null;
  const sent = tools.filter(reachesModel);
  const unused = listed && sources.length > 0 && !partial ? sent.filter(({ calls }) => calls === 0) : undefined;
  return {
    loading: sent.find(({ loading }) => loading !== 'always')?.loading ?? 'always',
    estimatedTokens: sum(sent, 'estimatedTokens'),
    estimatedContextTokens: sum(sent, 'estimatedContextTokens'),
    unusedTools: unused?.length ?? null,
    estimatedUnusedTokens: unused ? sum(unused, 'estimatedTokens') : null,
  };
}

/** One server in the report of `tools`. An entry that several projects share is one server there. Its text is masked. */
export type ReportedServer = {
  readonly name: string;
  readonly client: ClientId;
  readonly projects: readonly string[];
  /** False for one that was called, and is in no config now. */
  readonly registered: boolean;
  /** Why its list of tools is unknown, if it is and we can say. */
  readonly whyUnlisted?: string;
  readonly usage: ServerUsage;
};
