import { processKey } from '../../model/process.js';
import type { FoundAgent } from '../agents/finder.js';
import type { MonitorOptions } from '../options.js';

/** The projects and agents that the monitor shows. */
export type WatchScope = {
  readonly projects: readonly string[];
  readonly agents: readonly FoundAgent[];
  /** Changes whenever the scope does, and then the configs are loaded again. */
  readonly key: string;
};

/** An agent is shown to belong to this home by its session file, or by a wrapper's journal. */
function projectsOf({ servesAllFolders, recorded, project, wrappers }: FoundAgent): string[] {
  if (servesAllFolders) return wrappers.map(({ wrapper }) => wrapper.cwd).filter((folder) => folder !== '/');
  return recorded || wrappers.length > 0 ? [project] : [];
}

export function watchScopeOf(
  { clients, followAgents, given = [], ...options }: MonitorOptions,
  found: readonly FoundAgent[],
): WatchScope {
  const wanted = (given.length > 0 ? [] : found).filter(
    ({ client }) => clients.length === 0 || clients.includes(client),
  );
  const projects = [...new Set([...options.projects, ...(followAgents ? wanted.flatMap(projectsOf).sort() : [])])];
  const agents = wanted.filter(({ servesAllFolders, project }) => servesAllFolders || projects.includes(project));
  const key = JSON.stringify([
    projects,
    agents.map(({ process, mode, label, codeServers }) => [processKey(process), mode, label, codeServers]),
  ]);
  return { projects, agents, key };
}
