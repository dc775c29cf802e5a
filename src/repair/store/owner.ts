// File ownership when running as root. A container's entrypoint is often root while its agent is not. What root creates
// in the agent's home must belong to the agent, or the wrapped entry could neither start nor write its journal.
import { existsSync, lchownSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../../model/text.js';

/** Gives something that we have just made to the owner of the folder that it is in. */
export function chownToFolderOwner(path: string): void {
  if (process.getuid?.() !== 0) return;
  const { uid, gid } = statSync(dirname(path));
  try {
    if (uid !== 0) lchownSync(path, uid, gid);
  } catch (error) {
    // A network or shared volume may not let even root do this.
    if (codeOf(error) !== 'EPERM') throw error;
  }
}

/** One level at a time, since Node's `recursive` reports a read-only file system as a missing folder. */
export function makeFolders(folder: string, mode?: number): void {
  if (existsSync(folder)) return;
  makeFolders(dirname(folder), mode);
  try {
    mkdirSync(folder, { mode });
    chownToFolderOwner(folder);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}
