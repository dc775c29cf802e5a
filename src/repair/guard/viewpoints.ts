// Every reading of the files that a repair could alter, whichever clients and servers the user asked about.
import type { Adapter, ConfigQuery } from '../../clients/adapter.js';
import { ADAPTERS } from '../../clients/adapters.js';
import { resolveSafely } from '../../clients/discovery.js';
import type { Files } from '../../files/files.js';
import { realPath } from '../../files/folders.js';
import type { Host } from '../../model/host.js';
import { wasTrustedByFlag } from '../draft-resolver.js';
import type { RepairInput } from '../input.js';

/** One client in one project, as a live agent or as a new session. */
export type Viewpoint = Pick<ConfigQuery, 'project' | 'trustProject' | 'agent'> & {
  readonly adapter: Adapter;
  /** A project that the client has on record, and that the user is not looking at. */
  readonly elsewhere: boolean;
};

export async function viewpointsOf(
  { clientConfigs, snapshot }: RepairInput,
  host: Host,
  files: Files,
): Promise<Viewpoint[]> {
  const flagged = clientConfigs.filter(({ adapter, project, agent, resolution }) =>
    wasTrustedByFlag(resolution, resolveSafely(adapter, { host, files, project, agent, trustProject: false })),
  );
  const queryOf = (project: string): ConfigQuery => {
    return { host, files, project, trustProject: flagged.some((view) => view.project === project) };
  };
  const inSight = snapshot.projects.map(queryOf);

  const viewpoints: Viewpoint[] = [];
  for (const adapter of ADAPTERS) {
    const own = clientConfigs.filter((view) => view.adapter === adapter);
    if (own.length === 0 && !inSight.some((query) => adapter.installed(query))) continue;
    const live = own.flatMap(({ project, agent }) => (agent ? { ...queryOf(project), agent } : []));
    const recorded = inSight.slice(0, 1).flatMap((query) => adapter.knownProjects?.(query) ?? []);
    const others = new Set(recorded.filter((folder) => files.exists(folder)).map((folder) => realPath(folder)));
    for (const project of snapshot.projects) others.delete(project);
    for (const query of [...inSight, ...live, ...[...others].map(queryOf)]) {
      const { project, trustProject, agent } = query;
      viewpoints.push({ adapter, project, trustProject, agent, elsewhere: !snapshot.projects.includes(project) });
    }
  }
  return viewpoints;
}
