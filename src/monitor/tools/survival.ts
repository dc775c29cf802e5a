// Some servers end their earlier instance when they start. Whatever starts a second one checks on the first afterwards.
import { setTimeout as delay } from 'node:timers/promises';
import type { Host } from '../../model/host.js';
import { type ProcessRow, processKey } from '../../model/process.js';
import { messageOf, oneLine } from '../../model/text.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { RawEvent, EndedByProbe } from '../../model/observations.js';
import type { AgentLogs } from '../agents/logs.js';
import { GRACE_MS } from '../instances/connection-history.js';
import { isLeftoverPipeline, loopChild } from '../instances/process-tree.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { ProbePermissions } from './permissions.js';
import type { AgentInstance, ProgramUse } from './program-use.js';
import type { ProbeTarget } from './target.js';

/** An instance that was asked to end may take a moment to clean up. */
const SHUTDOWN_MS = 1000;

type SurvivalDependencies = {
  readonly host: Host;
  readonly table: ProcessTable;
  readonly logs: AgentLogs;
  readonly use: ProgramUse;
  readonly permissions: ProbePermissions;
  /** Brings the process table and the logs up to date. */
  readonly poll: () => Promise<void>;
  readonly agentName: (pid: number) => string;
  readonly report: (rawEvent: RawEvent) => void;
};

export class SurvivalCheck {
  readonly #deps: SurvivalDependencies;
  /** By the process that ended, which a plain probe and an audit probe may both have seen go. */
  readonly #ended = new Map<string, EndedByProbe>();

  constructor(deps: SurvivalDependencies) {
    this.#deps = deps;
  }

  /** Every instance that this run has ended. */
  ended(): EndedByProbe[] {
    return [...this.#ended.values()];
  }

  /** Runs `work`, which starts instances of the target, and records each agent's instance that did not survive it. */
  async around<T>(configured: ConfiguredServer, target: ProbeTarget, work: () => Promise<T>): Promise<T> {
    const { host, use, poll } = this.#deps;
    if (use.instances(target).length === 0) return work();
    // One that has ended since the last poll was not ended by the probe.
    await poll();
    const since = host.now();
    const watched = use
      .instances(target)
      .flatMap((instance) => ({ ...instance, server: this.#serverProcess(instance) }))
      .filter(({ instance }) => instance.state !== 'restarting');
    try {
      return await work();
    } finally {
      await delay(SHUTDOWN_MS);
      await poll();
      const ended = watched.filter(({ instance, server }) => this.#hasEnded(instance.top, server));
      if (ended.length > 0) {
        // The agent may be exiting, or have ended it on purpose and not yet logged that.
        await delay(GRACE_MS);
        await poll();
      }
      for (const instance of ended)
        if (!this.#endedOnPurpose(instance, since)) await this.#record(configured, target, instance, since);
    }
  }

  /** A wrapper or a shell loop outlives the server that it runs. */
  #serverProcess({ instance: { top, tree, wrapper, supervisorInfo } }: AgentInstance): ProcessRow {
    const looped = supervisorInfo.supervisor === 'shell-loop' ? loopChild(tree) : undefined;
    return looped ?? this.#deps.table.get(wrapper?.status?.serverPid ?? -1) ?? top;
  }

  #hasEnded(top: ProcessRow, server: ProcessRow): boolean {
    const { table, host } = this.#deps;
    return !table.has(server) || isLeftoverPipeline(table.tree(top), host.now());
  }

  #endedOnPurpose({ agent, name }: AgentInstance, since: number): boolean {
    const { table, logs } = this.#deps;
    const releasedAt = name === undefined ? undefined : logs.connection({ process: agent }, name).releasedAt;
    return !table.has(agent) || (releasedAt !== undefined && releasedAt >= since - GRACE_MS);
  }

  async #record(
    { registered }: ConfiguredServer,
    { program }: ProbeTarget,
    { agent, server }: AgentInstance & { readonly server: ProcessRow },
    at: number,
  ): Promise<void> {
    const { host, permissions, report } = this.#deps;
    const unsaved = await permissions.recordEndedInstance(program).then(
      () => undefined,
      (error: unknown) => oneLine(messageOf(error)),
    );
    if (this.#ended.has(processKey(server))) return;
    this.#ended.set(processKey(server), {
      serverId: registered.id,
      at,
      pid: server.pid,
      agentPid: agent.pid,
      saveError: unsaved,
    });
    report({
      at: host.now(),
      server: oneLine(registered.name),
      serverId: registered.id,
      kind: 'ended-by-probe',
      source: 'probe',
      severity: 'error',
      message: `our second instance ended process ${server.pid} of agent ${this.#deps.agentName(agent.pid)}`,
    });
  }
}
