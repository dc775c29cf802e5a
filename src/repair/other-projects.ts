// The projects that the clients have recorded in the home, which `--all-projects` covers.
import { isAbsolute } from 'node:path';
import { supervisorOf } from '../analysis/commands/restart-loop.js';
import type { Adapter, ConfigEntry } from '../clients/adapter.js';
import { ADAPTERS } from '../clients/adapters.js';
import { resolveSafely } from '../clients/discovery.js';
import type { Files } from '../files/files.js';
import { isFolder, realPath } from '../files/folders.js';
import type { Host } from '../model/host.js';
import { count } from '../model/text.js';
import type { RepairInput } from './input.js';
import type { RepairOptions } from './options.js';
import type { PlanItem } from './steps/context.js';

/** As real paths, without the folders that have gone. */
export function recordedProjects(host: Host, files: Files, adapters: readonly Adapter[] = ADAPTERS): string[] {
  const query = { host, files, project: host.cwd, trustProject: false };
  const recorded = adapters.flatMap((adapter) => adapter.knownProjects?.(query) ?? []);
  return [...new Set(recorded.filter((path) => isAbsolute(path) && isFolder(path)).map((folder) => realPath(folder)))];
}

/** Says how many servers of other projects the same `--wrap` or `--unwrap` would change with `--all-projects`. */
export function leftElsewhere(input: RepairInput, options: RepairOptions, host: Host, files: Files): PlanItem[] {
  const { wrap, unwrap, serverIds, asked } = options;
  if ((!wrap && !unwrap) || serverIds || asked === 'monitor') return [];
  const inSight = new Set(input.clientConfigs.flatMap(({ resolution }) => resolution.entries.map(({ key }) => key)));
  const isLeft = ({ key, state, launch, locked }: ConfigEntry): boolean =>
    state === 'active' &&
    !locked &&
    !inSight.has(key) &&
    launch?.transport === 'stdio' &&
    (supervisorOf(launch, files) === 'mcptether') === (unwrap === true);
  const adapters = [...new Set(input.clientConfigs.map(({ adapter }) => adapter))];
  const left = recordedProjects(host, files)
    .filter((project) => !input.snapshot.projects.includes(project))
    .map((project) =>
      adapters
        .flatMap((adapter) => resolveSafely(adapter, { host, files, project, trustProject: false }).entries)
        .filter(isLeft),
    )
    .filter((entries) => entries.length > 0);
  if (left.length === 0) return [];
  const servers = count(new Set(left.flat().map(({ key }) => key)).size, 'server');
  const text = `${servers} in ${count(left.length, 'other project')}. Add --all-projects to cover them.`;
  return [{ kind: 'skipped', line: { text, tone: 'dim' } }];
}
