// The last step of a poll: runs the rules on the observations, and puts their findings beside the servers and the log.
import type { Observations } from '../model/observations.js';
import type { Snapshot } from '../model/snapshot.js';
import { iso } from '../model/time.js';
import { judge } from '../rules/judge.js';
import type { Collectors } from './collectors.js';
import { safePath } from './describe.js';

export function buildSnapshot(
  observations: Observations,
  { config, timeline }: Pick<Collectors, 'config' | 'timeline'>,
  hostName: string,
): Snapshot {
  // A client reads its user-wide files for every project, and each is listed once.
  const files = new Map(
    config.clientConfigs.flatMap(({ adapter, resolution }) =>
      resolution.sources.map((file) => [`${adapter.id}\0${file}`, { client: adapter.id, file }] as const),
    ),
  );
  return {
    version: 1,
    takenAt: iso(observations.now),
    host: safePath(hostName),
    home: safePath(observations.home),
    projects: config.projects.map(safePath),
    files: [...files.values()].map(({ client, file }) => ({
      client,
      file: safePath(file),
      found: config.existingFiles.has(file),
    })),
    agents: [...observations.agents],
    ...judge(observations),
    events: timeline.events(),
  };
}
