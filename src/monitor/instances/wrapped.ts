// Ties wrappers and their journal events to servers.
import type { ServerConfig } from '../../clients/discovery.js';
import { WRAPPER_EVENT_SEVERITIES, type WrapperEvent, type WrapperIdentity } from '../../model/journal.js';
import { oneLine } from '../../model/text.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { RawEvent } from '../../model/observations.js';
import type { FoundAgent } from '../agents/finder.js';
import { instanceOf } from './process-tree.js';
import { answersTo, type ConfiguredServer } from '../config/configured-server.js';
import type { TrackingPass } from './tracking-pass.js';

/** The server that a wrapper belongs to, when no instance says so. `agent` is the one that started it, if that still runs. */
export function serverOfWrapper(
  { name, cwd }: WrapperIdentity,
  agent: FoundAgent | undefined,
  configuredServers: readonly ConfiguredServer[],
): ConfiguredServer | undefined {
  const isThere = ({ project, winner }: ServerConfig): boolean =>
    project === cwd || (winner?.launch?.transport === 'stdio' && winner.launch.cwd === cwd);
  const isOfAgent = (config: ServerConfig): boolean => config.agent?.process.pid === agent?.process.pid;
  const named = configuredServers.filter(({ registered }) => answersTo(registered, name));
  const find = (fits: (config: ServerConfig) => boolean): ConfiguredServer | undefined =>
    named.find(({ registered }) => registered.configs.some(fits));
  if (!agent) return find(isThere);
  return find((config) => isOfAgent(config) && (!agent.servesAllFolders || isThere(config)));
}

/** Adds what only the journals show: a wrapper that matched no entry, or one that was killed before we looked. */
export function trackUnmatchedWrappers(
  configuredServers: readonly ConfiguredServer[],
  table: ProcessTable,
  pass: TrackingPass,
): void {
  const placed = new Set(
    configuredServers.flatMap((configured) => pass.resultFor(configured).instances.map(({ wrapper }) => wrapper?.id)),
  );
  for (const agent of pass.agents) {
    const agentPid = agent.process.pid;
    for (const { wrapper } of agent.wrappers) {
      const configured = placed.has(wrapper.id) ? undefined : serverOfWrapper(wrapper, agent, configuredServers);
      if (!configured) continue;
      const { instances, missingInstances } = pass.resultFor(configured);
      const row = wrapper.alive ? table.get(wrapper.pid) : undefined;
      if (row) instances.push({ ...instanceOf(row, table, pass.wrappers, 'mcptether'), agentPid });
      // Ending every `node` by name ends the supervisor too, and then nothing brings the server back.
      else if (!wrapper.alive && agent.client === 'other' && !missingInstances.some((one) => one.agentPid === agentPid))
        missingInstances.push({ kind: 'lost', agent, agentPid });
    }
  }
}

export function rawEventOf(
  wrapper: WrapperIdentity,
  { at, kind, message, cause, remedy }: WrapperEvent,
  { registered }: ConfiguredServer,
): RawEvent {
  return {
    at,
    server: oneLine(registered.name),
    serverId: registered.id,
    owner: wrapper.id,
    kind,
    source: 'wrapper',
    severity: WRAPPER_EVENT_SEVERITIES[kind],
    // The wrapper cannot tell which of its variables are the entry's, so we mask once more.
    message: oneLine(registered.masker.text(message), 300),
    cause,
    remedy: remedy && registered.masker.text(remedy),
    death: kind === 'exited' || kind === 'start-failed',
  };
}
