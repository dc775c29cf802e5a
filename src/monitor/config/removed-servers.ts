import type { ClientConfig, RegisteredServer } from '../../clients/discovery.js';
import { RECENT_MS } from '../../model/observations.js';
import { type ConfiguredServer, serverWithoutEntries } from './configured-server.js';

type RemovedServer = Pick<ConfiguredServer, 'registered' | 'removedEntry'>;

/** Servers whose entry was removed while the monitor ran. Each stays in view for a while, and for as long as it runs. */
export class RemovedServers {
  /** By server id: the file of the entry that last won. */
  #winningFiles = new Map<string, string | undefined>();

  /** Those of the `previous` servers that the configs have lost. Call `noteWinners` afterwards. */
  find(
    previous: readonly ConfiguredServer[],
    { servers, clientConfigs }: { servers: readonly RegisteredServer[]; clientConfigs: readonly ClientConfig[] },
    isRunning: (serverId: string) => boolean,
    now: number,
  ): RemovedServer[] {
    const present = new Set(
      servers.flatMap(({ name, configs }) =>
        configs.map(({ adapter, project }) => `${adapter.id}\0${project}\0${name}`),
      ),
    );
    return previous.flatMap(({ registered: before, removedEntry: known }): RemovedServer[] => {
      const file = this.#winningFiles.get(before.id);
      const removedEntry = known ?? (file === undefined ? undefined : { at: now, file });
      if (!removedEntry || present.has(`${before.adapter.id}\0${before.project}\0${before.name}`)) return [];
      if (now - removedEntry.at > RECENT_MS && !isRunning(before.id)) return [];
      const stillRead = clientConfigs.filter((config) =>
        before.configs.some(({ adapter, project }) => adapter === config.adapter && project === config.project),
      );
      const registered = serverWithoutEntries(before, stillRead);
      return registered && registered.project === before.project ? [{ registered, removedEntry }] : [];
    });
  }

  noteWinners(servers: readonly RegisteredServer[]): void {
    this.#winningFiles = new Map(
      servers.map(({ id, main: { winner }, entries }) => {
        // An editor may have the file half-written, so an invalid entry keeps its earlier file.
        const earlier = entries.some(({ state }) => state === 'invalid') ? this.#winningFiles.get(id) : undefined;
        // An entry from a flag or from code goes when its agent does, and one that was switched off is no loss.
        return [id, winner && winner.scope !== 'flag' && winner.scope !== 'code' ? winner.file : earlier];
      }),
    );
  }
}
