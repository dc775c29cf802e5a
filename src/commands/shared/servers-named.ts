import { oneLine } from '../../model/text.js';
import type { Monitor } from '../../monitor/monitor.js';
import { answersTo, type ConfiguredServer } from '../../monitor/config/configured-server.js';
import { noSuchServer } from './no-such-server.js';

/** The servers of this name. Throws, with the nearest name, when there is none. */
export function serversNamed(monitor: Monitor, name: string): [ConfiguredServer, ...ConfiguredServer[]] {
  const [first, ...rest] = monitor.servers().filter(({ registered }) => answersTo(registered, name));
  if (first) return [first, ...rest];
  const names = [...new Set(monitor.servers().map(({ registered }) => oneLine(registered.name)))];
  throw noSuchServer(name, names);
}
