import type { Adapter, AgentTraits, LiveAgent } from '../../clients/adapter.js';
import { ADAPTERS } from '../../clients/adapters.js';
import type { Files } from '../../files/files.js';
import { realPath } from '../../files/folders.js';
import { groupBy } from '../../model/group-by.js';
import type { Host } from '../../model/host.js';
import { type ProcessRow, processKey } from '../../model/process.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';
import { withLabels } from './labels.js';
import { AgentPanes } from './panes.js';
import { nearestProgram, programName } from './programs.js';
import { type OwnedWrapper, WrapperClients } from './wrapper-clients.js';

export type FoundAgent = LiveAgent & {
  /** Its client keeps a session file for it in this home, so the monitor follows its project. */
  readonly recorded: boolean;
  readonly wrappers: readonly OwnedWrapper[];
  readonly sessionId?: string;
  readonly sessionName?: string;
};

type UnlabelledFoundAgent = Omit<FoundAgent, 'label' | 'wrappers'>;

type Recognised = AgentTraits & { readonly adapter: Adapter };

/** Finds live agents, by their own session files, by what their processes look like, and by the wrappers that they run. */
export class AgentFinder {
  readonly #host: Host;
  readonly #table: ProcessTable;
  readonly #recognised = new WeakMap<ProcessRow, Recognised | undefined>();
  readonly #panes: AgentPanes;
  readonly #wrapperClients: WrapperClients;
  #known = new Map<string, UnlabelledFoundAgent>();

  constructor(host: Host, table: ProcessTable) {
    this.#host = host;
    this.#table = table;
    this.#panes = new AgentPanes(host.env, table);
    this.#wrapperClients = new WrapperClients(table);
  }

  /** With `thorough`, tmux is asked again for the windows of known agents. */
  async find(files: Files, wrappers: readonly Wrapper[], thorough = false): Promise<FoundAgent[]> {
    const sessions = ADAPTERS.flatMap((adapter) =>
      (adapter.sessions?.(this.#host, files) ?? []).map((one) => ({ ...one, adapter })),
    );
    const found = new Map<string, UnlabelledFoundAgent>();
    for (const row of this.#table.all()) {
      const traits = this.#recognise(row);
      // A killed client leaves its session file behind and the pid may be reused, so the start time must match too.
      // A start time that is not in clock ticks is a date from `ps`, which pads it with spaces. If it is worded differently
      // from ours, the process must look like the client.
      const session = sessions.find(
        ({ pid, startKey, adapter }) =>
          pid === row.pid &&
          (startKey?.trim().replace(/ +/g, ' ') === row.startKey ||
            (traits?.adapter === adapter && !/^\d+$/.test(startKey ?? ''))),
      );
      const adapter = session?.adapter ?? traits?.adapter;
      if (!adapter || (!session && this.#isLauncher(row, adapter))) continue;
      const known = this.#known.get(processKey(row));
      // Between its fork and its exec, a child of an app looks like that app.
      const before = known?.client === adapter.id ? known : undefined;
      // Its servers and logs stay with the folder that it started in, wherever it goes afterwards.
      const project = traits?.servesAllFolders
        ? this.#host.home
        : (before?.project ?? (session ? realPath(session.project) : await this.#table.workingFolder(row.pid)));
      if (project === undefined) continue;
      const startedFromCode = session?.startedFromCode || traits?.startedFromCode || before?.startedFromCode;
      found.set(processKey(row), {
        client: adapter.id,
        process: row,
        project,
        servesAllFolders: traits?.servesAllFolders,
        startedFromCode,
        program: startedFromCode ? (before?.program ?? this.#programAbove(row)) : undefined,
        mode:
          session && session.mode !== 'unknown' && traits?.mode !== 'headless'
            ? session.mode
            : (traits?.mode ?? 'unknown'),
        sessions: [...new Set([...(before?.sessions ?? []), ...(session?.session ? [session.session] : [])])],
        recorded: session !== undefined || before?.recorded === true,
        sessionId: session?.session ?? before?.sessionId,
        sessionName: session ? session.name : before?.sessionName,
      });
    }
    const owned = groupBy(
      this.#wrapperClients.find(wrappers, (row) => found.has(processKey(row))),
      ({ client }) => processKey(client),
    );
    for (const [key, [first]] of owned) if (first && !found.has(key)) found.set(key, this.#otherAgent(first));
    this.#known = found;
    const agents = [...found.values()];
    await this.#panes.update(
      agents.map(({ process }) => process),
      thorough,
    );
    return withLabels(
      agents.map((agent) => ({
        ...agent,
        pane: this.#panes.of(agent.process),
        wrappers: owned.get(processKey(agent.process)) ?? [],
      })),
      this.#host.home,
    );
  }

  #otherAgent({ client: row, wrapper }: OwnedWrapper): UnlabelledFoundAgent {
    const before = this.#known.get(processKey(row));
    return {
      client: 'other',
      process: row,
      project: before?.project ?? wrapper.cwd,
      mode: 'unknown',
      startedFromCode: true,
      program: before?.program ?? programName(row),
      sessions: [],
      recorded: false,
    };
  }

  #programAbove(agent: ProcessRow): string {
    const program = nearestProgram(this.#table.ancestors(agent));
    return program ? programName(program) : 'its program';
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
