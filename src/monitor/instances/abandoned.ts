// Instances that a living agent has left behind. After an edit of the entry, Claude Code's `/mcp reconnect` starts the
// new command and never ends the old process, which keeps its ports and locks.
import type { LiveAgent } from '../../clients/adapter.js';
import { invocationKey } from '../../clients/discovery.js';
import type { PastConnection } from '../../model/connection.js';
import { byStart, START_TIME_TOLERANCE_MS, type ProcessRow } from '../../model/process.js';
import { MATCH } from '../../analysis/commands/match.js';
import { earlierFit, startedWithConnection, type MatchedProcesses, type AgentConnection } from './process-matcher.js';

type Abandoned<S> = { readonly row: ProcessRow; readonly connection: S; readonly since: number };

function startedFor({ startedAt }: ProcessRow, { dialledAt, connectedAt }: PastConnection): boolean {
  return startedAt <= connectedAt && (dialledAt === undefined || startedAt >= dialledAt - START_TIME_TOLERANCE_MS);
}

/** This server's processes, except the one that its current connection started. */
function olderProcesses(
  agent: LiveAgent,
  connection: AgentConnection,
  { matches, unmatched }: MatchedProcesses,
): ProcessRow[] {
  const own = matches.filter((match) => match.connectionKey === connection.key).sort((a, b) => byStart(b.row, a.row));
  const { state, dialledAt = 0 } = connection.log;
  const current = own.find(({ row }) => state !== 'failed' && row.startedAt > dialledAt - START_TIME_TOLERANCE_MS);
  // A program that drives a headless agent can define subagents that no file shows, so there the entry must have changed.
  const older = own.filter(
    (match) =>
      match !== current && (agent.mode !== 'headless' || match.invocation !== invocationKey(connection.winner?.launch)),
  );
  return [...older.map(({ row }) => row), ...unmatched.filter((row) => earlierFit(row, connection) > MATCH.none)];
}

/**
 * Whether `other` may be using `row`, which was matched to `owner`. The process that was matched to `other` rules that
 * out only if the two cannot have been swapped, as those of entries with one command can.
 */
function mayNeed(
  other: AgentConnection,
  row: ProcessRow,
  owner: AgentConnection,
  { matches }: MatchedProcesses,
): boolean {
  const mayBeSwapped = (one: ProcessRow): boolean =>
    owner.log.past.some((past) => startedFor(one, past)) && earlierFit(one, owner) >= earlierFit(row, owner);
  const hasOwnProcess = matches.some(
    (match) =>
      match.connectionKey === other.key &&
      match.row.pid !== row.pid &&
      startedWithConnection(match.row, other) &&
      !mayBeSwapped(match.row),
  );
  return other.log.state === 'connected' && startedWithConnection(row, other) && !hasOwnProcess;
}

/**
 * A second process proves nothing by itself. The client's log must show that the connection for which a process was
 * started has been replaced, and no other server may need it. The test is strict because `fix` ends these processes.
 */
export function findAbandoned<S extends AgentConnection>(
  agent: LiveAgent,
  connections: readonly S[],
  matched: MatchedProcesses,
): Abandoned<S>[] {
  const found = new Map<number, Abandoned<S>>();
  for (const connection of connections) {
    // A subagent's own server of this name writes to the same log, just as a reconnect does.
    if (connection.log.past.length === 0 || connection.definedBySubagent) continue;
    const rows = olderProcesses(agent, connection, matched).filter(
      (row) =>
        !connections.some(
          (other) =>
            other !== connection &&
            mayNeed(other, row, connection, matched) &&
            earlierFit(row, other) >= Math.max(MATCH.likely, earlierFit(row, connection)),
        ),
    );
    for (const past of connection.log.past) {
      const row = rows.find((one) => !found.has(one.pid) && startedFor(one, past));
      if (row) found.set(row.pid, { row, connection, since: past.replacedAt });
    }
  }
  return [...found.values()];
}
