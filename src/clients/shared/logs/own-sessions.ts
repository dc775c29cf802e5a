// Tells which saved sessions are an agent's, for clients that record a session's folder and time but not its process.
import type { LiveAgent } from '../../../model/agent.js';
import { START_TIME_TOLERANCE_MS } from '../../../model/process.js';
import type { LogQuery } from '../../adapter.js';

/** An agent opens its first session within this long, unless it waits for a person. */
const FIRST_SESSION_MS = 60_000;

export type SavedSession = {
  /** Its file or its id. */
  readonly key: string;
  readonly startedAt: number;
  /** Known to be that of a headless run. */
  readonly isHeadless?: boolean;
};

export const startOf = ({ process }: LiveAgent): number => process.startedAt - START_TIME_TOLERANCE_MS;

/** No session from before this time bears on which are the agent's. */
export const earliestStart = ({ agent }: LogQuery): number => startOf(agent) - FIRST_SESSION_MS;

/** `sessions` are those of the agent's project. When two agents could own one, it counts for neither. */
export function ownSessions(
  sessions: readonly SavedSession[],
  { agent, others }: Pick<LogQuery, 'agent' | 'others'>,
): string[] {
  if (agent.servesAllFolders) return [];
  const between = (from: number, to: number): SavedSession[] =>
    sessions.filter(({ startedAt }) => startedAt >= from && startedAt < to);
  const start = startOf(agent);
  const rivals = others.filter(({ project }) => project === agent.project).map(startOf);
  if (agent.mode === 'interactive' && rivals.length === 0)
    return between(start, Number.POSITIVE_INFINITY).flatMap(({ key, isHeadless }) => (isHeadless ? [] : key));

  const isStillOpening = (rival: number): boolean =>
    rival <= start && rival > start - FIRST_SESSION_MS && between(rival, start).length === 0;
  const first = between(start, Math.min(start + FIRST_SESSION_MS, ...rivals.filter((rival) => rival > start)));
  return first.length === 1 && !rivals.some(isStillOpening) ? first.map(({ key }) => key) : [];
}
