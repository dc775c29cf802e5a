import { nearestName } from '../model/nearest-name.js';

/** The error for a name that is none of `names`, with the nearest one. */
export function noSuchServer(name: string, names: readonly string[]): Error {
  const nearest = nearestName(name, names);
  const others = names.length > 0 ? `There are: ${names.join(', ')}.` : 'None is registered here.';
  return new Error(`there is no server called "${name}". ${nearest ? `Did you mean ${nearest}?` : others}`);
}
