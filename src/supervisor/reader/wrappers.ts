import { statSync } from 'node:fs';
import type { Host } from '../../model/host.js';
import type { RestartResult } from '../../model/journal.js';
import { clearOld, listWrapperIds } from '../wrapper-files.js';
import { isSafeToUse, type StateFolder } from '../../files/state-folders.js';
import { wrapperFolders } from '../wrapper-folders.js';
import { pidExists } from '../../os/signals.js';
import { GONE, type LiveTools, WatchedWrapper, type Wrapper, type WrappersListener } from './watched-wrapper.js';

export type { Wrapper };

/** File times are coarse: a folder that changed this recently may change again and keep the same time. */
const FILE_TIME_RESOLUTION = 2000;
const CLEANUP_INTERVAL = 3600 * 1000;

/** Changes when the folder's files do. Undefined while that cannot be told. */
function stampOf(folder: string): string | undefined {
  try {
    const stats = statSync(folder, { throwIfNoEntry: false });
    if (!stats) return 'missing';
    // File times follow the real clock, so `host.now` cannot be used here.
    return Math.abs(Date.now() - stats.ctimeMs) < FILE_TIME_RESOLUTION ? undefined : `${stats.ino} ${stats.ctimeMs}`;
  } catch {
    return 'missing';
  }
}

/** Watches every wrapper that has a journal or a socket, whether running or recently ended. */
export class Wrappers {
  readonly #host: Host;
  readonly #folders: readonly StateFolder[];
  readonly #listener: WrappersListener;
  readonly #watched = new Map<string, WatchedWrapper>();
  readonly #opening = new Set<Promise<void>>();
  #list: readonly Wrapper[] | undefined;
  #folderStamp: string | undefined;
  #clearedAt = Number.NEGATIVE_INFINITY;
  #isClosed = false;

  constructor(host: Host, listener: WrappersListener) {
    this.#host = host;
    this.#folders = wrapperFolders(host);
    this.#listener = {
      ...listener,
      changed: () => {
        this.#list = undefined;
        listener.changed();
      },
    };
  }

  /**
   * Finds new wrappers and checks on quiet ones; meant to be called once a second. Resolves when the new ones have
   * given their first status, or within a second. Everything else is pushed to the listener as it happens.
   */
  async poll(): Promise<void> {
    if (this.#isClosed) return;
    for (const watched of this.#watched.values()) watched.poll();
    if (this.#host.now() - this.#clearedAt > CLEANUP_INTERVAL) this.#clearOld();
    if (this.#haveFoldersChanged()) this.#scan();
    if (this.#opening.size > 0) await Promise.all(this.#opening);
  }

  /** Oldest first. The same array until something in it changes. */
  list(): readonly Wrapper[] {
    this.#list ??= [...this.#watched.values()]
      .flatMap(({ view }) => view ?? [])
      .sort((a, b) => a.startedAt - b.startedAt);
    return this.#list;
  }

  /** The live server's raw tool definitions, or `unchanged` when they are those that this object last returned. */
  async listTools(id: string, timeoutMs: number): Promise<LiveTools> {
    return this.#watched.get(id)?.listTools(timeoutMs) ?? { kind: 'failed', message: GONE };
  }

  /** Lets calls in flight finish briefly. Resolves when the server is back in service, or has failed to start. */
  async restart(id: string): Promise<RestartResult> {
    return this.#watched.get(id)?.restart() ?? { ok: false, message: GONE, lostCalls: 0 };
  }

  close(): void {
    this.#isClosed = true;
    for (const watched of this.#watched.values()) watched.close();
  }

  #haveFoldersChanged(): boolean {
    const stamps = this.#folders.map(({ path }) => stampOf(path));
    const hasChanged = stamps.includes(undefined) || stamps.join() !== this.#folderStamp;
    this.#folderStamp = stamps.join();
    return hasChanged;
  }

  #safeFolders(): string[] {
    return this.#folders.filter(isSafeToUse).map(({ path }) => path);
  }

  #scan(): void {
    const folderOf = new Map(
      this.#safeFolders().flatMap((folder) => listWrapperIds(folder).map((id) => [id, folder] as const)),
    );
    for (const [id, watched] of this.#watched) {
      if (watched.alive || folderOf.has(id)) continue;
      this.#watched.delete(id);
      if (watched.view) this.#listener.changed();
    }
    for (const [id, folder] of folderOf) {
      if (this.#watched.has(id)) continue;
      const watched = new WatchedWrapper(this.#host, folder, id, this.#listener);
      this.#watched.set(id, watched);
      const opening: Promise<void> = watched.open().finally(() => this.#opening.delete(opening));
      this.#opening.add(opening);
    }
  }

  /** Runs before the first scan, so that journals which are due for deletion are never read. */
  #clearOld(): void {
    this.#clearedAt = this.#host.now();
    const isAlive = (id: string): boolean => this.#watched.get(id)?.alive ?? pidExists(Number.parseInt(id, 10));
    for (const folder of this.#safeFolders()) clearOld(folder, this.#clearedAt, isAlive);
  }
}
