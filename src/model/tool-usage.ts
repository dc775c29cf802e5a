// What each of a server's tools costs and how it was used: part of the snapshot, and what `tools` prints.
import * as z from 'zod';
import type { ClientId } from './client.js';
import { openEnum } from './open-enum.js';

const time = z.iso.datetime({ offset: true });
/** Null where it is unknown, which is never shown as zero. */
const amount = z.number().nullable();

const toolUsage = z.object({
  name: z.string(),
  /**
   * When the model is given its definition. `on-demand`: when it asks. `varies`: it depends on the model, or on the
   * number of tools. `hidden`: never. `not-offered`: it was called, and the server's list does not have it.
   */
  loading: openEnum(['always', 'on-demand', 'varies', 'hidden', 'not-offered']),
  definitionBytes: amount,
  /** For the parts of the definition that a model is sent. */
  estimatedTokens: amount,
  /** What it adds to every request: all of those tokens, only its name's, or none. */
  estimatedContextTokens: amount,
  calls: amount,
  failures: amount,
  medianMs: amount,
  slowestMs: amount,
  largestResultBytes: amount,
  lastUsedAt: time.nullable(),
});

export const serverUsageSchema = z.object({
  /** Where the calls were counted. With none, they are unknown. */
  sources: z.array(openEnum(['wrapper', 'client-log'])),
  /** The start of the period, or of the first counted session if that is later. */
  countedSince: time.optional(),
  /** Some of its calls cannot be seen, so each count is a lower bound, and no tool is known to be unused. */
  partial: z.boolean().optional(),
  /** False if its list of tools is unknown. `tools` then has only those that were called. */
  listed: z.boolean(),
  tools: z.array(toolUsage),
});

export type ServerUsage = Readonly<z.infer<typeof serverUsageSchema>>;
export type ToolUsage = Readonly<z.infer<typeof toolUsage>>;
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
