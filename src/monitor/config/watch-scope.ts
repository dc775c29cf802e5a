import { processKey } from '../../model/process.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';
import type { FoundAgent } from '../agents/finder.js';
import { liveParentOf } from '../instances/wrapped.js';
import type { MonitorOptions } from '../options.js';

/** Launchers such as npx may stand between an agent and its wrapper. */
const MAX_LAUNCHERS = 3;

/** A server that runs under our wrapper, for a client whose files we do not read. */
export type UnregisteredWrapper = { readonly name: string; readonly project: string };

/** The projects, agents and wrappers that the monitor shows. */
export type WatchScope = {
  readonly projects: readonly string[];
  readonly agents: readonly FoundAgent[];
  readonly unregisteredWrappers: readonly UnregisteredWrapper[];
  /** Changes whenever the scope does, and then the configs are loaded again. */
  readonly key: string;
};

export function watchScopeOf(
  options: MonitorOptions,
  table: ProcessTable,
  found: readonly FoundAgent[],
  wrappers: readonly Wrapper[],
): WatchScope {
  const { clients, followAgents } = options;
  const wanted = found.filter(({ client }) => clients.length === 0 || clients.includes(client));
  // A wrapper that was killed still counts while its agent lives, so that the loss shows in that agent's project.
  const wrapperAgents = wrappers.flatMap((wrapper) => {
    const parent = liveParentOf(wrapper, table);
    if (!wrapper.alive && (wrapper.ended || !parent)) return [];
    const above = parent ? [parent, ...table.ancestors(parent).slice(0, MAX_LAUNCHERS)] : [];
    return { wrapper, agent: above.map((row) => found.find(({ process }) => process.pid === row.pid)).find(Boolean) };
  });
  const withoutAgent = clients.length === 0 ? wrapperAgents.filter(({ agent }) => !agent) : [];
  const ofApps = wrapperAgents.filter(({ agent }) => agent?.servesAllFolders && wanted.includes(agent));
  const followed = [
    ...wanted
      .filter(
        (agent) => !agent.servesAllFolders && (agent.recorded || wrapperAgents.some((one) => one.agent === agent)),
      )
      .map(({ project }) => project),
    ...[...withoutAgent, ...ofApps].map(({ wrapper }) => wrapper.cwd).filter((folder) => folder !== '/'),
  ];
  const projects = [...new Set([...options.projects, ...(followAgents ? followed.sort() : [])])];
  const agents = wanted.filter(({ servesAllFolders, project }) => servesAllFolders || projects.includes(project));
  const unregisteredWrappers = new Map(
    withoutAgent.map(({ wrapper: { name, cwd } }) => [`${name}\0${cwd}`, { name, project: cwd }]),
  );
  const key = JSON.stringify([
    projects,
    [...unregisteredWrappers.keys()],
    agents.map(({ process, mode }) => [processKey(process), mode]),
  ]);
  return { projects, agents, unregisteredWrappers: [...unregisteredWrappers.values()], key };
}
