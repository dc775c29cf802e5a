import { type StateFolder, stateFolders } from '../files/state-folders.js';
import type { Host } from '../model/host.js';

/** The folders in which wrappers and monitors meet. Their names are those that every release looks for. */
export function wrapperFolders(host: Host): [StateFolder, ...StateFolder[]] {
  return stateFolders(host, 'wrappers', '');
}
