// The files and folders that `--from` names, read again as they change.
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { FileReading } from '../../model/fleet/fleet.js';
import { messageOf, oneLine } from '../../model/text.js';
import { loadSnapshot } from './load.js';

/** On a network folder a read can fail, and then work, with no change to the file. */
const RETRY_MS = 10_000;

/** Leaves out what editors, rsync and `watch` itself write on the way to a file: `.a.json.1.tmp`, `a.json~`, `._a.json`. */
export function isSnapshotName(name: string): boolean {
  return /^[^.].*\.json$/is.test(name);
}

/** Changes whenever the file does. */
async function stampOf(file: string): Promise<string> {
  try {
    const { ino, size, mtimeMs, ctimeMs } = await stat(file);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch (error) {
    return messageOf(error);
  }
}

/** A file to read, or a folder that gave none. */
type ListedPath = { readonly path: string; readonly problem?: string };
type StampedReading = { readonly stamp: string; readonly reading: FileReading; readonly retryAt: number };

/**
 * It compares each file's times and size, since a network folder sends no change events. Such a folder can also hang, so
 * nothing here blocks, and one call is made at a time: Node has only four threads for all that a program reads.
 */
export class SnapshotFiles {
  readonly #paths: readonly string[];
  readonly #cwd: string;
  #known = new Map<string, StampedReading>();

  constructor(paths: readonly string[], cwd: string) {
    this.#paths = paths;
    this.#cwd = cwd;
  }

  /** Never rejects. A file that has not changed gives the same object as last time. */
  async read(): Promise<FileReading[]> {
    const known = new Map<string, StampedReading>();
    const lists: { path: string; listed: ListedPath[] }[] = [];
    for (const path of this.#paths) lists.push({ path, listed: await this.#list(path) });
    // With no file at all there is nothing to pass. Beside others, an empty folder may be a share that is not mounted.
    const hasFiles = lists.some(({ listed }) => listed.length > 0);
    const found = lists.flatMap(({ path, listed }) =>
      hasFiles && listed.length === 0 ? [{ path, problem: `No snapshot (*.json) is in ${path}.` }] : listed,
    );
    for (const listed of found) {
      // A file that is named twice, or through a link, counts once.
      const fullPath = resolve(this.#cwd, listed.path);
      const key = await realpath(fullPath).catch(() => fullPath);
      if (!known.has(key)) known.set(key, await this.#readOne(listed, this.#known.get(key)));
    }
    this.#known = known;
    return [...known.values()].map(({ reading }) => reading);
  }

  async #list(path: string): Promise<ListedPath[]> {
    const folder = resolve(this.#cwd, path);
    const stats = await stat(folder).catch(() => undefined);
    if (!stats?.isDirectory()) return [{ path }];
    try {
      return (await readdir(folder)).filter(isSnapshotName).map((name) => ({ path: join(path, name) }));
    } catch (error) {
      return [{ path, problem: `${folder} cannot be listed: ${messageOf(error)}.` }];
    }
  }

  async #readOne({ path, problem }: ListedPath, before: StampedReading | undefined): Promise<StampedReading> {
    const fullPath = resolve(this.#cwd, path);
    const stamp = await stampOf(fullPath);
    if (before?.stamp === stamp && performance.now() < before.retryAt) return before;
    const file = oneLine(path, Infinity);
    const failed = (message: string): StampedReading => {
      const reading = { file, snapshot: before?.reading.snapshot, problem: oneLine(message, Infinity) };
      return { stamp, reading, retryAt: performance.now() + RETRY_MS };
    };
    if (problem !== undefined) return failed(problem);
    try {
      return { stamp, reading: { file, snapshot: await loadSnapshot(fullPath) }, retryAt: Infinity };
    } catch (error) {
      return failed(messageOf(error));
    }
  }
}
