import { groupBy } from '../../model/group-by.js';
import type { Environment } from '../../model/host.js';
import { type ProcessRow, processKey } from '../../model/process.js';
import type { ProcessTable } from '../../os/process-table.js';
import { isTmuxServer, listPanes, type TmuxPane } from '../../os/tmux.js';

/** The tmux pane of each agent. tmux is asked only when a new agent appears in it, so an idle poll starts no process. */
export class AgentPanes {
  readonly #env: Environment;
  readonly #table: ProcessTable;
  #panes = new Map<string, TmuxPane | undefined>();

  constructor(env: Environment, table: ProcessTable) {
    this.#env = env;
    this.#table = table;
  }

  of(agent: ProcessRow): TmuxPane | undefined {
    return this.#panes.get(processKey(agent));
  }

  /** With `askAgain`, known agents are looked up too, which picks up a renamed window. */
  async update(agents: readonly ProcessRow[], askAgain: boolean): Promise<void> {
    const panes = new Map<string, TmuxPane | undefined>();
    const byServer = groupBy(agents, (agent) => this.#table.ancestors(agent).find(isTmuxServer));
    await Promise.all(
      [...byServer].map(async ([server, inServer]) => {
        if (!server) return;
        const mustAsk = askAgain || inServer.some((agent) => !this.#panes.has(processKey(agent)));
        const listed = mustAsk ? await listPanes(server, this.#env) : [];
        for (const agent of inServer) {
          const pids = [agent, ...this.#table.ancestors(agent)].map(({ pid }) => pid);
          panes.set(processKey(agent), listed.find(({ pid }) => pids.includes(pid)) ?? this.of(agent));
        }
      }),
    );
    this.#panes = panes;
  }
}
