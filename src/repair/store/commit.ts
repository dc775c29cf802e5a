// Writing planned changes to disk while a client or an editor may be writing the same files.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { configFolderOf } from '../../clients/claude-code/paths.js';
import { isSameFile } from '../../files/identity.js';
import { type Host, stateFolder } from '../../model/host.js';
import { shortPath } from '../../model/paths.js';
import { valueAt } from '../../model/record.js';
import { notice } from '../../model/reply.js';
import { codeOf, messageOf } from '../../model/text.js';
import { type FileChange, editBytes, rebaseChange } from '../change.js';
import { withLocks } from './lock.js';
import { makeFolders } from './owner.js';
import { recordsFolder } from './records.js';
import { replaceFiles, type FileWrite } from './replace.js';
import { readBytes, sameBytes } from './file-bytes.js';

/** Lets the caller save or delete the undo record in step with the writes. Both are called with the locks held. */
type CommitHooks = {
  /** Before any file is replaced. Returns false to call the commit off. */
  readonly begin: (changes: readonly FileChange[]) => boolean;
  /** After the writes, even failed ones, with how many of the files were replaced. */
  readonly end: (replaced: 'none' | 'some' | 'all') => void;
};

/** How often a repair or an undo starts over because a file changed in the instant before the write. */
export const MAX_ATTEMPTS = 5;
export const KEEPS_CHANGING = notice('Another program keeps changing the file, so nothing was written.', 'error');

const ERROR_PHRASES: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the limit on file size was reached',
  EROFS: 'the file system is read-only',
  EACCES: 'permission is denied',
};

/** A file system error as a phrase. It names the path, since the backups and the config may be on different disks. */
export function describeFileError(error: unknown, { home }: Host): string {
  const [path, dest] = [valueAt(error, 'path'), valueAt(error, 'dest')];
  if (codeOf(error) === 'EBUSY' && typeof dest === 'string') {
    return `${shortPath(dest, home)} is a mount point, which cannot be replaced in one step; mount its folder instead`;
  }
  const cause = ERROR_PHRASES[codeOf(error) ?? ''];
  if (!cause) return messageOf(error);
  return typeof path === 'string' ? `${cause} at ${shortPath(path, home)}` : cause;
}

/**
 * The changed files that Claude Code locks, by the paths that it uses for them. A repair may have reached them through
 * a link.
 */
function claudeCodeFiles(host: Host, changes: readonly FileChange[]): string[] {
  const folder = configFolderOf(host);
  const names = [join(host.env.CLAUDE_CONFIG_DIR ? folder : host.home, '.claude.json'), join(folder, '.config.json')];
  return names.filter((name) => existsSync(dirname(name)) && changes.some(({ target }) => isSameFile(name, target)));
}

/** Everything is added before anything is removed, so a kill between two files leaves an entry twice, never lost. */
function orderedWrites(changes: readonly FileChange[]): FileWrite[] {
  const removes = ({ edits }: FileChange): boolean => edits.some(({ kind }) => kind === 'remove');
  const adds = ({ edits }: FileChange): boolean => edits.some(({ kind }) => kind !== 'remove');
  const mixed = changes.filter((change) => removes(change) && adds(change));
  const halfway = mixed.slice(1).flatMap(({ target, before, syntax, edits }) => {
    const additions = edits.filter(({ kind }) => kind !== 'remove');
    return syntax ? [{ target, bytes: editBytes(before, syntax, additions) }] : [];
  });
  const writeOf = ({ target, after }: FileChange): FileWrite => ({ target, bytes: after });
  return [
    ...changes.filter((change) => !removes(change)).map(writeOf),
    ...halfway,
    ...mixed.map(writeOf),
    ...changes.filter((change) => removes(change) && !adds(change)).map(writeOf),
  ];
}

/** Resolves to false, having changed nothing, when a file no longer holds what the changes were planned from. */
export async function commit(host: Host, planned: readonly FileChange[], hooks: CommitHooks): Promise<boolean> {
  makeFolders(stateFolder(host.home), 0o700);
  return withLocks([recordsFolder(host.home), ...claudeCodeFiles(host, planned)], () => {
    const changes = planned.flatMap((change) => rebaseChange(change, readBytes(change.target)) ?? []);
    if (changes.length < planned.length) return false;
    const writes = orderedWrites(changes);
    if (!hooks.begin(changes)) return false;
    // Editors and the other clients take no lock, so the bytes are compared once more just before the renames.
    const isUnchanged = (): boolean => changes.every(({ target, before }) => sameBytes(before, readBytes(target)));
    let replaced = 0;
    try {
      return replaceFiles(writes, isUnchanged, () => (replaced += 1));
    } finally {
      hooks.end(replaced === writes.length ? 'all' : replaced === 0 ? 'none' : 'some');
    }
  });
}
