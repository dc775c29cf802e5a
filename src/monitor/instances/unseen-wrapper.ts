import { readWrapLine } from '../../files/wrap-line.js';
import type { TrackedInstance } from './tracked-server.js';

/** A wrapper writes its journal as it starts. This leaves room for a very busy machine. */
const JOURNAL_DUE_MS = 15_000;

/** The pid of the instance's wrapper, if it shows only in the process table. */
export function unseenWrapperOf({ wrapper, tree, state, agentPid }: TrackedInstance, now: number): number | undefined {
  // An instance with no agent is a listener. A wrapper below it belongs to some other server that it has started.
  if (wrapper || state === 'orphan' || agentPid === null) return undefined;
  const row = tree.findLast((one) => readWrapLine(one.row.argv))?.row;
  return row && now - row.startedAt > JOURNAL_DUE_MS ? row.pid : undefined;
}
