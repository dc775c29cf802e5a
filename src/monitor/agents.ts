import type { Adapter, AgentTraits, LiveAgent } from '../clients/adapter.js';
import { ADAPTERS } from '../clients/adapters.js';
import type { Files } from '../files/files.js';
import { realPath } from '../files/folders.js';
import type { Host } from '../model/host.js';
import { type ProcessRow, processKey } from '../model/process.js';
import type { ProcessTable } from '../os/process-table.js';

export type FoundAgent = LiveAgent & {
  /** The client wrote this session down in our home, so its project is ours to show. */
  readonly recorded: boolean;
};

type Recognised = AgentTraits & { readonly adapter: Adapter };

/** Finds live agents, by their own session files and by what their processes look like. */
export class AgentFinder {
  readonly #host: Host;
  readonly #table: ProcessTable;
  readonly #recognised = new WeakMap<ProcessRow, Recognised | undefined>();
  #known = new Map<string, FoundAgent>();

  constructor(host: Host, table: ProcessTable) {
    this.#host = host;
    this.#table = table;
  }

  async find(files: Files): Promise<FoundAgent[]> {
    const sessions = ADAPTERS.flatMap((adapter) =>
      (adapter.sessions?.(this.#host, files) ?? []).map((one) => ({ ...one, adapter })),
    );
    const found = new Map<string, FoundAgent>();
    for (const row of this.#table.all()) {
      const looks = this.#recognise(row);
      // A session file outlives a killed client, and its pid may be anyone's by now.
      const session = sessions.find(
        ({ pid, startKey, adapter }) =>
          pid === row.pid &&
          (startKey === row.startKey || (looks?.adapter === adapter && !/^\d+$/.test(startKey ?? ''))),
      );
      const adapter = session?.adapter ?? looks?.adapter;
      if (!adapter || (!session && this.#isLauncher(row, adapter))) continue;
      const before = this.#known.get(processKey(row));
      // Its servers and logs stay with the folder that it started in, wherever it goes afterwards.
      const project = looks?.servesAllFolders
        ? this.#host.home
        : (before?.project ?? (session ? realPath(session.project) : await this.#table.workingFolder(row.pid)));
      if (project === undefined) continue;
      found.set(processKey(row), {
        client: adapter.id,
        process: row,
        project,
        servesAllFolders: looks?.servesAllFolders,
        mode:
          session && session.mode !== 'unknown' && looks?.mode !== 'headless'
            ? session.mode
            : (looks?.mode ?? 'unknown'),
        sessions: [...new Set([...(before?.sessions ?? []), ...(session?.session ? [session.session] : [])])],
        recorded: session !== undefined || before?.recorded === true,
      });
    }
    this.#known = found;
    return [...found.values()];
  }

  #recognise(row: ProcessRow): Recognised | undefined {
    if (!this.#recognised.has(row)) {
      const [first] = ADAPTERS.flatMap((adapter) => {
        const traits = adapter.recognise(row);
        return traits ? { ...traits, adapter } : [];
      });
      this.#recognised.set(row, first);
    }
    return this.#recognised.get(row);
  }

  /** An npm shim, or a client that relaunches itself with more memory: its child is the real agent. */
  #isLauncher(row: ProcessRow, adapter: Adapter): boolean {
    const children = this.#table.childrenOf(row.pid);
    return children.length === 1 && children.every((child) => this.#recognise(child)?.adapter === adapter);
  }
}
