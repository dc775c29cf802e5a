// Reads a process tree as an instance of a server: its supervisor, its server process and its state.
import { basename } from 'node:path';
import { readWrapLine } from '../../files/wrap-line.js';
import type { ProcessRow } from '../../model/process.js';
import type { Supervisor } from '../../model/snapshot.js';
import { SHELL } from '../../analysis/commands/shell.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';
import { isLauncher } from '../agents/programs.js';
import type { TrackedInstance } from './tracked-server.js';

/** The server under a shell loop; undefined while the loop sleeps. */
export function loopChild(tree: TrackedInstance['tree']): ProcessRow | undefined {
  return tree.find(
    ({ row, depth }) =>
      depth > 0 && !/^(?:sleep|tee|cat|date|(?:ba|da|z)?sh)$/.test(row.name) && !row.name.endsWith('.sh'),
  )?.row;
}

/** What is left of `sh -c 'tee log | server'` once the server has died: the shell waits for `tee`, and `tee` for input. */
export function isLeftoverPipeline([top, ...below]: TrackedInstance['tree'], now: number): boolean {
  const filters =
    below.length > 0 && below.every(({ row }) => /^(?:tee|cat)$/.test(row.name) && now - row.startedAt > 500);
  return filters && SHELL.test(basename(top?.row.argv[0] ?? ''));
}

/** Whether the process is stopped, or one that it launched in its place. What a server itself starts does not count. */
function isStopped(row: ProcessRow, table: ProcessTable): boolean {
  return row.stopped || (isLauncher(row) && table.childrenOf(row.pid).some((child) => isStopped(child, table)));
}

export function instanceOf(
  top: ProcessRow,
  table: ProcessTable,
  wrappers: ReadonlyMap<number, Wrapper>,
  written: Supervisor,
): TrackedInstance {
  const tree = table.tree(top);
  const wrapper = tree.map(({ row }) => wrappers.get(row.pid)).find(Boolean);
  // With a read-only state folder a wrapper has no socket, and shows only in the process table.
  const supervisor =
    wrapper || tree.some(({ row }) => readWrapLine(row.argv))
      ? 'mcptether'
      : written === 'shell-loop'
        ? written
        : 'none';
  const server =
    supervisor === 'shell-loop' ? loopChild(tree) : wrapper ? table.get(wrapper.status?.serverPid ?? -1) : top;
  // Ctrl-Z stops the agent and its servers together, which is no fault.
  const suspended = table.get(top.parentPid)?.stopped === true;
  const stuck = wrapper ? !wrapper.answering : isStopped(top, table) || server?.stopped === true;
  const reported = wrapper?.status?.state ?? (server || wrapper ? 'up' : 'restarting');
  return {
    top,
    tree,
    wrapper,
    agentPid: top.parentPid,
    supervisorInfo: { supervisor },
    state: stuck && !suspended ? 'unresponsive' : reported,
    startedAt: server?.startedAt ?? wrapper?.status?.since ?? top.startedAt,
    restarts: wrapper?.status?.restarts ?? 0,
    outdated: false,
  };
}
