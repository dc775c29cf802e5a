import type { ClientConfig, RegisteredServer } from '../../clients/discovery.js';
import { wrapLineOf } from '../../files/wrap-line.js';
import type { ServerObservations } from '../../model/observations.js';
import type { ServerSettings } from './server-settings.js';
import type { ServerLists } from '../tools/tool-lists.js';

/** A server with all that files say about it: its registrations, our settings for it and its lists of tools. */
export type ConfiguredServer = Pick<
  ServerObservations,
  'supervisors' | 'isRemote' | 'missingCommand' | 'missingWrapper' | 'removedEntry'
> & {
  readonly registered: RegisteredServer;
  readonly settings: ServerSettings;
  readonly lists: ServerLists;
};

/** A server that none of these configs registers, but that must be shown. Undefined if there is no config. */
export function serverWithoutEntries(
  base: Pick<RegisteredServer, 'id' | 'name' | 'secrets' | 'masker'>,
  clientConfigs: readonly ClientConfig[],
): RegisteredServer | undefined {
  const configs = clientConfigs.map((config) => ({ ...config, entries: [] }));
  const [main] = configs;
  return main && { ...base, adapter: main.adapter, project: main.project, sharedWith: [], configs, entries: [], main };
}

/** Whether a server goes by this name: its own, or the `--name` of its wrapper, which may differ. */
export function answersTo({ name, entries }: RegisteredServer, wanted: string): boolean {
  return (
    name === wanted ||
    entries.some(({ launch }) => launch?.transport === 'stdio' && wrapLineOf(launch)?.name === wanted)
  );
}
