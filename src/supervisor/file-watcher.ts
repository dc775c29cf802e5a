import { type FSWatcher, readdirSync, realpathSync, type Stats, statSync, watch } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** Events come in bursts, and one scan serves for all of a burst. */
const SCAN_DELAY = 50;
/** For a path whose folder is missing or cannot be watched. */
const POLL_INTERVAL = 1000;
const MAX_FILES = 20_000;
/**
 * Left out below a watched folder: hidden files but `.env`, installed packages, and what editors and running servers
 * write. A server that logged into its own folder would otherwise reload for ever.
 */
const IGNORED =
  /^(?:\.(?!env\b)|#|(?:node_modules|__pycache__|venv|logs?|tmp)$)|(?:~|\.(?:log(?:\.\d+)?|pyc|sw[a-p]|tmp|bak|pid|lock|sock|(?:db|sqlite3?)(?:-\w+)?))$/;

type WatcherListener = {
  changed(path: string): void;
  /** Something that the user should know, said once. */
  warn(message: string): void;
};

function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/**
 * Reports changes to files, and to anything below folders. It watches folders and not files, since many editors save by
 * renaming a new file over the old. An event only prompts a scan, and what counts is a difference from the last scan.
 */
export class FileWatcher {
  readonly #roots: readonly string[];
  readonly #listener: WatcherListener;
  /** By path and inode: a folder that has been replaced needs a new watcher. */
  readonly #watchers = new Map<string, FSWatcher>();
  #stamps: ReadonlyMap<string, string> = new Map();
  #timer: NodeJS.Timeout | undefined;

  constructor(cwd: string, paths: readonly string[], listener: WatcherListener) {
    this.#roots = paths.map((path) => resolve(cwd, path));
    this.#listener = listener;
  }

  start(): void {
    const listener = this.#listener;
    this.#stamps = this.#scan();
    for (const root of this.#roots)
      if (!attempt(() => statSync(root)))
        listener.warn(`--watch ${root} does not exist. Its creation will count as a change.`);
    if (this.#stamps.size >= MAX_FILES)
      listener.warn(`--watch covers only the first ${MAX_FILES} files. Name a smaller folder.`);
  }

  #scanAfter(ms: number): void {
    if (this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      const [before, now] = [this.#stamps, this.#scan()];
      this.#stamps = now;
      const changed = [...now.keys(), ...before.keys()].find((path) => before.get(path) !== now.get(path));
      if (changed !== undefined) this.#listener.changed(changed);
    }, ms).unref();
  }

  /** Returns a stamp for each file, and sees that the folders which hold them are watched. */
  #scan(): Map<string, string> {
    const stamps = new Map<string, string>();
    const wanted = new Set<string>();
    const entered = new Set<string>();
    const visit = (path: string): void => {
      const stats = stamps.size < MAX_FILES ? attempt(() => statSync(path)) : undefined;
      if (stats?.isFile()) stamps.set(path, `${stats.ino} ${stats.size} ${stats.mtimeMs}`);
      // A link may lead back to a folder above it.
      if (!stats?.isDirectory() || entered.has(`${stats.dev} ${stats.ino}`)) return;
      entered.add(`${stats.dev} ${stats.ino}`);
      this.#watchFolder(path, stats, wanted);
      for (const name of attempt(() => readdirSync(path)) ?? []) if (!IGNORED.test(name)) visit(join(path, name));
    };
    for (const root of this.#roots) {
      const parents = new Set([root, attempt(() => realpathSync(root)) ?? root].map((path) => dirname(path)));
      for (const parent of parents)
        this.#watchFolder(
          parent,
          attempt(() => statSync(parent)),
          wanted,
        );
      visit(root);
    }
    for (const [key, watcher] of this.#watchers) {
      if (wanted.has(key)) continue;
      watcher.close();
      this.#watchers.delete(key);
    }
    return stamps;
  }

  #watchFolder(path: string, stats: Stats | undefined, wanted: Set<string>): void {
    const key = `${path} ${stats?.ino} ${stats?.birthtimeMs}`;
    wanted.add(key);
    if (this.#watchers.has(key)) return;
    const onEvent = (_: string, name: string | null): void => {
      if (name === null || !IGNORED.test(name) || this.#isNamed(name)) this.#scanAfter(SCAN_DELAY);
    };
    const watcher = attempt(() => watch(path, { persistent: false }, onEvent));
    if (!watcher) return this.#scanAfter(POLL_INTERVAL);
    this.#watchers.set(key, watcher);
    watcher.on('error', () => {
      this.#watchers.delete(key);
      this.#scanAfter(POLL_INTERVAL);
    });
  }

  /** A path that was named is watched whatever it is called. */
  #isNamed(name: string): boolean {
    return this.#roots.some((root) => root.endsWith(`/${name}`));
  }
}
