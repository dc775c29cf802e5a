// What is known of one server's calls, from wrappers and from clients' logs, and the totals that follow from it.
import type { Adapter } from '../../clients/adapter.js';
import type { LoggedCall } from '../../clients/tool-usage.js';
import type { EndedCalls } from '../../files/call-store.js';
import { groupBy } from '../../model/group-by.js';
import type { ToolUsage, UsageSource } from '../../model/tool-usage.js';

/** A client and its wrapper note one call this far apart at most, beyond the time that it took. */
const SAME_CALL_MS = 1000;

/** Calls of one tool that ended at about one time. */
export type CallSample = Readonly<EndedCalls> & { readonly at: number; readonly isLogged?: boolean };

export type CallEvidence = {
  /** With none, the calls are unknown. */
  readonly sources: readonly UsageSource[];
  /** When the earliest session that could be counted began. */
  readonly firstAt?: number;
  /** Some client uses the server where its calls cannot be seen, so a tool with no counted call may still be in use. */
  readonly isPartial: boolean;
  readonly samples: readonly CallSample[];
};

export type CallTotals = Pick<
  ToolUsage,
  'calls' | 'failures' | 'medianMs' | 'slowestMs' | 'largestResultBytes' | 'lastUsedAt'
>;

/** Takes a name in a client's spelling, such as `get_user` for `get.user`, back to the server's own. */
export function ownSpelling(adapter: Adapter | undefined, names: readonly string[]): (name: string) => string {
  const spelt = (name: string): string => adapter?.qualify('', name)[0] ?? name;
  const exact = new Set(names);
  const bySpelling = new Map(names.map((name) => [spelt(name), name]));
  return (name) => (exact.has(name) ? name : (bySpelling.get(spelt(name)) ?? name));
}

export function sampleOf({ tool, startedAt, endedAt, failed, ms }: LoggedCall): CallSample {
  const times = ms === undefined ? {} : { [Math.round(ms * 10) / 10]: 1 };
  return { tool, at: endedAt ?? startedAt, calls: 1, failures: Number(failed), times, isLogged: true };
}

/**
 * The logged calls that no wrapper has counted. They are paired one by one, by tool and time, since a wrapped and an
 * unwrapped agent may use one server side by side, and a wrapper of release 0.1.0 counts nothing.
 */
export function notCountedBy(wrapped: readonly CallSample[], logged: readonly LoggedCall[]): LoggedCall[] {
  const byTool = groupBy(wrapped, ({ tool }) => tool);
  const endOf = ({ endedAt = Number.MAX_SAFE_INTEGER }: LoggedCall): number => endedAt;
  return [...groupBy(logged, ({ tool }) => tool)].flatMap(([tool, calls]) => {
    const unpaired = (byTool.get(tool) ?? []).map(({ at, calls: left }) => ({ at, left })).sort((a, b) => b.at - a.at);
    // Each call, in the order of their ends, takes the earliest count that falls within it. That is last in `unpaired`.
    return calls
      .sort((a, b) => endOf(a) - endOf(b))
      .filter((call) => {
        const index = unpaired.findLastIndex(({ at }) => at >= call.startedAt - SAME_CALL_MS);
        const counted = unpaired[index];
        if (!counted || counted.at > endOf(call) + SAME_CALL_MS) return true;
        counted.left -= 1;
        if (counted.left <= 0) unpaired.splice(index, 1);
        return false;
      });
  });
}

function timesOf(samples: readonly CallSample[]): Pick<CallTotals, 'medianMs' | 'slowestMs'> {
  const times = samples
    .flatMap((sample) => Object.entries(sample.times).map(([ms, calls]) => ({ ms: Number(ms), calls })))
    .sort((a, b) => a.ms - b.ms);
  const total = times.reduce((sum, { calls }) => sum + calls, 0);
  const atRank = (rank: number): number => {
    let seen = 0;
    return times.find(({ calls }) => (seen += calls) > rank)?.ms ?? 0;
  };
  if (total === 0) return { medianMs: null, slowestMs: null };
  const median = (atRank(Math.floor((total - 1) / 2)) + atRank(Math.floor(total / 2))) / 2;
  return { medianMs: Math.round(median * 10) / 10, slowestMs: atRank(total - 1) };
}

/** `isComplete`: no samples means no calls. Otherwise it means that they are unknown. */
export function totalsOf(samples: readonly CallSample[], isComplete: boolean): CallTotals {
  const sum = (field: 'calls' | 'failures'): number | null =>
    samples.length > 0 || isComplete ? samples.reduce((total, sample) => total + sample[field], 0) : null;
  const greatest = (values: readonly number[]): number | null =>
    values.length > 0 ? values.reduce((a, b) => Math.max(a, b)) : null;
  const lastAt = greatest(samples.map(({ at }) => at));
  return {
    calls: sum('calls'),
    failures: sum('failures'),
    ...timesOf(samples),
    largestResultBytes: greatest(samples.flatMap(({ largestResult }) => largestResult ?? [])),
    lastUsedAt: lastAt === null ? null : new Date(lastAt).toISOString(),
  };
}
