// Which server a wrapper's stored calls belong to, long after the wrapper and its agent have gone.
import type { ServerConfig } from '../../clients/discovery.js';
import { wrapLineOf } from '../../files/wrap-line.js';
import { clientNamed } from '../../model/client-names.js';
import { answersTo, type ConfiguredServer } from '../config/configured-server.js';
import type { WrapperUsage } from './wrapper-usage.js';

export function isWrapped({ winner }: ServerConfig): boolean {
  return winner?.launch?.transport === 'stdio' && wrapLineOf(winner.launch) !== undefined;
}

/** Every client has servers of its own, so two may have one name in one project. The handshake tells them apart. */
export function ownerOf(
  { server: name, cwd, client }: WrapperUsage,
  servers: readonly ConfiguredServer[],
): ConfiguredServer | undefined {
  const id = clientNamed(client);
  const isOfClient = ({ adapter }: ServerConfig): boolean => adapter.id === id;
  const isThere = (config: ServerConfig): boolean => {
    const launch = config.winner?.launch;
    const startsThere = launch?.transport === 'stdio' && launch.cwd === cwd;
    // A desktop app starts its servers in the root folder.
    return config.project === cwd || startsThere || (cwd === '/' && isOfClient(config));
  };
  const named = servers.filter(({ registered }) => answersTo(registered, name));
  const find = (fits: (config: ServerConfig) => boolean): ConfiguredServer | undefined =>
    named.find(({ registered }) => registered.configs.some((config) => isThere(config) && fits(config)));
  if (id === undefined) return find(isWrapped) ?? find(() => true);
  return find(isOfClient) ?? find(({ adapter }) => adapter.id === 'other');
}
