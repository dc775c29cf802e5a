// Finds the process that each wrapper serves. One that is no client we know is an agent of the client `other`.
import type { CodeServer } from '../../model/code-server.js';
import { groupBy } from '../../model/group-by.js';
import type { WrapperIdentity } from '../../model/journal.js';
import { type ProcessRow, START_TIME_TOLERANCE_MS } from '../../model/process.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';
import { clientAbove } from './programs.js';

/** A wrapper that runs, or that was killed although its client still runs. */
export type OwnedWrapper = {
  readonly wrapper: Wrapper;
  readonly client: ProcessRow;
  /** The client's child that is the wrapper or leads to it, and the wrapper's command line. Unknown if it died unseen. */
  readonly top?: ProcessRow;
  readonly words: readonly string[];
};

/** The process that started a wrapper, if that very one still runs. `row` is the wrapper's own, while it runs. */
function liveParentOf(
  { parentPid, startedAt }: WrapperIdentity,
  row: ProcessRow | undefined,
  table: ProcessTable,
): ProcessRow | undefined {
  const parent = table.get(parentPid);
  if (row) return row.parentPid === parentPid ? parent : undefined;
  // Once the wrapper has ended, only start times can tell whether the pid was reused.
  return parent && parent.startedAt <= startedAt + START_TIME_TOLERANCE_MS ? parent : undefined;
}

export class WrapperClients {
  readonly #table: ProcessTable;
  /** By wrapper id. A launcher between a wrapper and its client ends with the wrapper, and then only this links them. */
  #known = new Map<string, OwnedWrapper>();

  constructor(table: ProcessTable) {
    this.#table = table;
  }

  find(wrappers: readonly Wrapper[], isAgent: (row: ProcessRow) => boolean): OwnedWrapper[] {
    const owned = wrappers.flatMap((wrapper) => (wrapper.ended ? [] : (this.#ownerOf(wrapper, isAgent) ?? [])));
    this.#known = new Map(owned.map((one) => [one.wrapper.id, one]));
    const isReplaced = ({ wrapper, client }: OwnedWrapper): boolean =>
      wrappers.some(
        ({ id, name, parentPid, startedAt }) =>
          name === wrapper.name &&
          startedAt > wrapper.startedAt &&
          (this.#known.get(id)?.client.pid ?? parentPid) === client.pid,
      );
    return owned.filter((one) => one.wrapper.alive || !isReplaced(one));
  }

  #ownerOf(wrapper: Wrapper, isAgent: (row: ProcessRow) => boolean): OwnedWrapper | undefined {
    const table = this.#table;
    const before = this.#known.get(wrapper.id);
    const row = wrapper.alive ? table.get(wrapper.pid) : undefined;
    if (before && !row) return table.has(before.client) ? { ...before, wrapper } : undefined;
    const parent = liveParentOf(wrapper, row, table);
    const above = parent ? [parent, ...table.ancestors(parent)] : [];
    // A wrapper whose client we cannot see, such as another user's process, stands for that client.
    const client = clientAbove(above, isAgent) ?? (before && before.client.pid !== row?.pid ? undefined : row);
    const top = row && [row, ...above].find(({ parentPid }) => parentPid === client?.pid);
    return client && { wrapper, client, top: top ?? row, words: row?.argv ?? [] };
  }
}

/** One client's wrappers as its servers. */
export function wrappedServers(owned: readonly OwnedWrapper[]): CodeServer[] {
  return [...groupBy(owned, ({ wrapper }) => wrapper.name)].map(([name, same]) => ({
    name,
    transport: 'stdio',
    words: same.find(({ words }) => words.length > 0)?.words ?? [],
    processes: same.flatMap(({ top }) => top ?? []),
  }));
}
