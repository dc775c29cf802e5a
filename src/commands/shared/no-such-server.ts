import { CONNECTORS_NOT_READ } from '../../model/connectors.js';
import { nearestName } from '../../model/nearest-name.js';

/** The error for a name that is none of `names`, with the nearest one. */
export function noSuchServer(name: string, names: readonly string[]): Error {
  const nearest = nearestName(name, names);
  const known = names.length > 0 ? `There are: ${names.join(', ')}.` : 'None is registered here.';
  const hint = nearest ? `Did you mean ${nearest}?` : `${known} ${CONNECTORS_NOT_READ}`;
  return new Error(`there is no server called "${name}". ${hint}`);
}
