// From planned changes to files on disk, beside a client that may be writing the same ones.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { configFolderOf } from '../../clients/claude-code/paths.js';
import { isSameFile } from '../../files/identity.js';
import { type Host, stateFolder } from '../../model/host.js';
import { shortPath } from '../../model/paths.js';
import { valueAt } from '../../model/record.js';
import { notice } from '../../model/reply.js';
import { codeOf, messageOf } from '../../model/text.js';
import { type FileChange, edited, rebased } from '../change.js';
import { withLocks } from './lock.js';
import { makeFolders } from './owner.js';
import { recordsFolder } from './records.js';
import { replaceFiles, type FileWrite } from './replace.js';
import { readBytes, sameBytes } from './file-bytes.js';

/** What is kept about a commit. Each is called with the locks held. */
type CommitHooks = {
  /** Before any file is replaced. Returns false to call the commit off. */
  readonly begin: (changes: readonly FileChange[]) => boolean;
  /** `none` and `some` say how many of the files were replaced. */
  readonly end: (replaced: 'none' | 'some' | 'all') => void;
};

/** How often a repair or an undo starts over because a file changed in the instant before the write. */
export const MAX_ATTEMPTS = 5;
export const KEEPS_CHANGING = notice('Another program keeps changing the file, so nothing was written.', 'error');

const CAUSES: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the limit on file size was reached',
  EROFS: 'the file system is read-only',
  EACCES: 'permission is denied',
};

/** With the place, since the backups and the config may be on different disks. */
export function causeOf(error: unknown, { home }: Host): string {
  const [path, dest] = [valueAt(error, 'path'), valueAt(error, 'dest')];
  if (codeOf(error) === 'EBUSY' && typeof dest === 'string') {
    return `${shortPath(dest, home)} is a mount point, which cannot be replaced in one step; mount its folder instead`;
  }
  const cause = CAUSES[codeOf(error) ?? ''];
  if (!cause) return messageOf(error);
  return typeof path === 'string' ? `${cause} at ${shortPath(path, home)}` : cause;
}

/** Claude Code locks its file under its own name for it, whichever link a repair came by. */
function claudeCodeFiles(host: Host, changes: readonly FileChange[]): string[] {
  const folder = configFolderOf(host);
  const names = [join(host.env.CLAUDE_CONFIG_DIR ? folder : host.home, '.claude.json'), join(folder, '.config.json')];
  return names.filter((name) => existsSync(dirname(name)) && changes.some(({ target }) => isSameFile(name, target)));
}

/** Everything is added before anything is removed, so a kill between two files leaves an entry twice, never lost. */
function inOrder(changes: readonly FileChange[]): FileWrite[] {
  const removes = ({ edits }: FileChange): boolean => edits.some(({ kind }) => kind === 'remove');
  const adds = ({ edits }: FileChange): boolean => edits.some(({ kind }) => kind !== 'remove');
  const mixed = changes.filter((change) => removes(change) && adds(change));
  const halfway = mixed.slice(1).flatMap(({ target, before, syntax, edits }) => {
    const additions = edits.filter(({ kind }) => kind !== 'remove');
    return syntax ? [{ target, bytes: edited(before, syntax, additions) }] : [];
  });
  const whole = ({ target, after }: FileChange): FileWrite => ({ target, bytes: after });
  return [
    ...changes.filter((change) => !removes(change)).map(whole),
    ...halfway,
    ...mixed.map(whole),
    ...changes.filter((change) => removes(change) && !adds(change)).map(whole),
  ];
}

/** Resolves to false, having changed nothing, when a file no longer holds what the changes were planned from. */
export async function commit(host: Host, planned: readonly FileChange[], hooks: CommitHooks): Promise<boolean> {
  makeFolders(stateFolder(host.home), 0o700);
  return withLocks([recordsFolder(host.home), ...claudeCodeFiles(host, planned)], () => {
    const changes = planned.flatMap((change) => rebased(change, readBytes(change.target)) ?? []);
    if (changes.length < planned.length) return false;
    const writes = inOrder(changes);
    if (!hooks.begin(changes)) return false;
    // Editors and the other clients take no lock, so look once more at the last moment.
    const untouched = (): boolean => changes.every(({ target, before }) => sameBytes(before, readBytes(target)));
    let replaced = 0;
    try {
      return replaceFiles(writes, untouched, () => (replaced += 1));
    } finally {
      hooks.end(replaced === writes.length ? 'all' : replaced === 0 ? 'none' : 'some');
    }
  });
}
