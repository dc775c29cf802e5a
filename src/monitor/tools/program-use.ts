// Finds out whether the program that a probe would start already runs, in any client or project, shown or not.
import { ADAPTERS } from '../../clients/adapters.js';
import type { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import { readWrapLine } from '../../files/wrap-line.js';
import { isInside } from '../../model/paths.js';
import type { ProcessRow } from '../../model/process.js';
import { MATCH, type MatchLevel, matcherFor } from '../../analysis/commands/match.js';
import { osOf } from '../../os/index.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { FoundAgent } from '../agents/finder.js';
import { instanceOf } from '../instances/process-tree.js';
import { MAX_APP_DEPTH } from '../instances/process-matcher.js';
import type { TrackedInstance } from '../instances/tracked-server.js';
import type { InstanceTracker } from '../instances/tracker.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { ProbeTarget } from './target.js';

/** An agent this young may be about to start its servers, with nothing in its log yet. */
const AGENT_START_MS = 15_000;

type ProgramUseDependencies = {
  readonly host: Host;
  readonly table: ProcessTable;
  readonly files: Files;
  readonly tracker: InstanceTracker;
  /** Every live agent, those that `--client` and `--project` leave out included. */
  readonly agents: () => readonly FoundAgent[];
  readonly serversRunning: (program: string) => readonly ConfiguredServer[];
};

/** `name` is what the agent calls the server, if we read that agent's files. */
export type AgentInstance = { readonly instance: TrackedInstance; readonly agent: ProcessRow; readonly name?: string };

/** An agent that works outside this home, and has not recorded its session here as its client would, has another home. */
function isOfHome(home: string, { recorded, client, project }: FoundAgent): boolean {
  return recorded || isInside(home, project) || !ADAPTERS.find(({ id }) => id === client)?.sessions;
}

export class ProgramUse {
  readonly #deps: ProgramUseDependencies;
  readonly #matchers = new WeakMap<
    ProbeTarget,
    { match: (row: ProcessRow) => MatchLevel; fits: WeakMap<ProcessRow, MatchLevel> }
  >();
  /** The working folders of the processes that `isUsedByOther` has looked at. */
  readonly #folders = new WeakMap<ProcessRow, string | undefined>();

  constructor(deps: ProgramUseDependencies) {
    this.#deps = deps;
  }

  /** The instances that live agents are connected to, wrapped or not. */
  instances(target: ProbeTarget): AgentInstance[] {
    const { host, table, tracker, agents, serversRunning } = this.#deps;
    const tracked = serversRunning(target.program).flatMap(({ registered: { id, name } }) =>
      tracker.of(id).instances.flatMap((instance) => {
        const agent =
          instance.agentPid === null || instance.state === 'orphan' ? undefined : table.get(instance.agentPid);
        return agent ? { instance, agent, name } : [];
      }),
    );
    const others = agents()
      .filter((agent) => isOfHome(host.home, agent))
      .flatMap(({ process: agent, servesAllFolders }) =>
        table
          .tree(agent)
          .filter(
            ({ row, depth }) => depth > 0 && depth <= (servesAllFolders ? MAX_APP_DEPTH : 1) && this.#runs(target, row),
          )
          .filter(({ row }) => !tracked.some(({ instance }) => instance.tree.some((one) => one.row.pid === row.pid)))
          .filter(({ row }) => !this.#isAbandoned(row))
          .map(({ row }) => ({ instance: instanceOf(row, table, new Map(), 'none'), agent })),
      );
    return [...tracked, ...others];
  }

  /** Whether an agent runs it with no wrapper to bring it back, or may be starting it this moment. */
  isUsedByAgent(target: ProbeTarget): boolean {
    return (
      this.instances(target).some(({ instance }) => instance.supervisorInfo.supervisor !== 'mcptether') ||
      this.#deps.serversRunning(target.program).some((configured) => this.#isStarting(configured))
    );
  }

  /** Whether anything but a wrapper or a probe of ours runs it, such as an agent that we do not recognise. */
  isUsedByOther(target: ProbeTarget): boolean {
    const { host, table } = this.#deps;
    const { launch } = target;
    if (launch.transport !== 'stdio') return false;
    const isOurs = ({ pid, argv }: ProcessRow): boolean => pid === process.pid || readWrapLine(argv) !== undefined;
    const rows = table.all().filter((row) => this.#runs(target, row) && !table.ancestors(row).some(isOurs));
    const unknown = rows.filter((row) => !this.#folders.has(row));
    const found = osOf(host).workingFoldersSync(unknown.map(({ pid }) => pid));
    for (const row of unknown) this.#folders.set(row, found.get(row.pid));
    return rows.some((row) => {
      const folder = this.#folders.get(row);
      return folder !== undefined && (folder === launch.cwd || isInside(host.home, folder));
    });
  }

  #isAbandoned({ pid }: ProcessRow): boolean {
    return this.#deps.tracker.instances().some(({ top, state }) => top.pid === pid && state === 'orphan');
  }

  #isStarting({ registered }: ConfiguredServer): boolean {
    const { host, tracker } = this.#deps;
    const { instances, missingInstances } = tracker.of(registered.id);
    if (missingInstances.some(({ kind }) => kind === 'starting' || kind === 'unclear')) return true;
    return registered.configs.some(
      ({ agent, winner }) =>
        agent &&
        winner &&
        host.now() - agent.process.startedAt < AGENT_START_MS &&
        ![...instances, ...missingInstances].some(({ agentPid }) => agentPid === agent.process.pid),
    );
  }

  #runs(target: ProbeTarget, row: ProcessRow): boolean {
    if (target.launch.transport !== 'stdio') return false;
    const matcher = this.#matchers.get(target) ?? {
      match: matcherFor(target.launch, this.#deps.files),
      fits: new WeakMap(),
    };
    this.#matchers.set(target, matcher);
    const fit = matcher.fits.get(row) ?? matcher.match(row);
    matcher.fits.set(row, fit);
    return fit > MATCH.likely;
  }
}
