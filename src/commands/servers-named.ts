import { CONNECTORS_NOT_READ } from '../model/connectors.js';
import { nearestName } from '../model/nearest-name.js';
import { oneLine } from '../model/text.js';
import type { Monitor } from '../monitor/monitor.js';
import { answersTo, type ConfiguredServer } from '../monitor/config/configured-server.js';

/** The servers of this name. Throws, with the nearest name, when there is none. */
export function serversNamed(monitor: Monitor, name: string): [ConfiguredServer, ...ConfiguredServer[]] {
  const [first, ...rest] = monitor.servers().filter(({ registered }) => answersTo(registered, name));
  if (first) return [first, ...rest];
  const names = [...new Set(monitor.servers().map(({ registered }) => oneLine(registered.name)))];
  const nearest = nearestName(name, names);
  const known = names.length > 0 ? `There are: ${names.join(', ')}.` : 'None is registered here.';
  const hint = nearest ? `Did you mean ${nearest}?` : `${known} ${CONNECTORS_NOT_READ}`;
  throw new Error(`there is no server called "${name}". ${hint}`);
}
