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
  const hint = nearest
    ? `Did you mean ${nearest}?`
    : names.length > 0
      ? `There are: ${names.join(', ')}.`
      : 'None is registered here.';
  throw new Error(`there is no server called "${name}". ${hint}`);
}
