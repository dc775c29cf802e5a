// Listing every client, project and running agent whose servers a repair could change. That is more than the user
// selected, since clients and projects share config files.
import type { Adapter, ConfigQuery } from '../../clients/adapter.js';
import { ADAPTERS } from '../../clients/adapters.js';
import { resolveSafely } from '../../clients/discovery.js';
import type { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import { wasTrustedByFlag } from '../draft-resolver.js';
import type { RepairInput } from '../input.js';
import { recordedProjects } from '../other-projects.js';

/** One client in one project, as a live agent or as a new session. */
export type Viewpoint = Pick<ConfigQuery, 'project' | 'trustProject' | 'agent'> & {
  readonly adapter: Adapter;
  /** True for a project that the user did not select, and that is known only from the client's own records. */
  readonly elsewhere: boolean;
};

export async function viewpointsOf(
  { clientConfigs, snapshot }: RepairInput,
  host: Host,
  files: Files,
): Promise<Viewpoint[]> {
  const trustedByFlag = clientConfigs.filter(({ adapter, project, agent, resolution }) =>
    wasTrustedByFlag(resolution, resolveSafely(adapter, { host, files, project, agent, trustProject: false })),
  );
  const queryOf = (project: string): ConfigQuery => {
    return { host, files, project, trustProject: trustedByFlag.some((config) => config.project === project) };
  };
  const selected = snapshot.projects.map(queryOf);

  const viewpoints: Viewpoint[] = [];
  for (const adapter of new Set([...ADAPTERS, ...clientConfigs.map((config) => config.adapter)])) {
    const own = clientConfigs.filter((config) => config.adapter === adapter);
    if (own.length === 0 && !selected.some((query) => adapter.installed(query))) continue;
    const live = own.flatMap(({ project, agent }) => (agent ? { ...queryOf(project), agent } : []));
    const others = new Set(recordedProjects(host, files, [adapter]));
    for (const project of snapshot.projects) others.delete(project);
    for (const query of [...selected, ...live, ...[...others].map(queryOf)]) {
      const { project, trustProject, agent } = query;
      viewpoints.push({ adapter, project, trustProject, agent, elsewhere: !snapshot.projects.includes(project) });
    }
  }
  return viewpoints;
}
