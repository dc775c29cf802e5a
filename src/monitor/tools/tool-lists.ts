// The whitelists, exclusions and lists of registered tools that apply to a server, read once for each change.
import { setTimeout as delay } from 'node:timers/promises';
import type { FileIssue } from '../../clients/adapter.js';
import type { RegisteredServer } from '../../clients/discovery.js';
import type { Files } from '../../files/files.js';
import { realPath } from '../../files/folders.js';
import { isInside, shortPath } from '../../model/paths.js';
import { messageOf } from '../../model/text.js';
import type { ListSource, ServerSettings } from '../config/server-settings.js';
import type { ListReading } from '../../analysis/whitelists/read-list.js';
import type { ListReference } from '../../analysis/whitelists/reference.js';
import type { MonitorOptions } from '../options.js';

/** How long a poll of a live monitor waits for a list. */
const WAIT_MS = 500;

type AppliedList = {
  readonly source: ListSource;
  readonly file: string;
  readonly label: string;
  readonly shared: boolean;
  readonly patterns: readonly string[];
};

export type ServerLists = {
  readonly whitelist?: AppliedList;
  readonly excludes: readonly AppliedList[];
  readonly registered?: AppliedList;
  /** Lists that could not be read. With any, the server cannot be audited. */
  readonly issues: readonly FileIssue[];
  /** A list is still being read, so nothing can be said of the tools yet. */
  readonly pending: boolean;
};

type CachedReading = {
  readonly stamp: string;
  /** While a changed file is read, this is the reading before it. */
  latest?: ListReading;
  ready?: Promise<unknown>;
};

export class ToolLists {
  readonly #options: MonitorOptions;
  readonly #files: Files;
  readonly #signal: AbortSignal;
  readonly #readings = new Map<string, CachedReading>();
  #lateArrival = false;

  constructor(options: MonitorOptions, files: Files, signal: AbortSignal) {
    this.#signal = signal;
    this.#options = options;
    this.#files = files;
  }

  /** Whether a list that a poll did not wait for has been read since the last call. */
  takeLateArrival(): boolean {
    const arrived = this.#lateArrival;
    this.#lateArrival = false;
    return arrived;
  }

  /** The servers that `--whitelist` has a list for by name. */
  async namedServers(): Promise<string[]> {
    const reading = this.#options.whitelist && (await this.#read(this.#options.whitelist));
    return reading?.kind === 'read' ? Object.keys(reading.list.byServer) : [];
  }

  async read(server: RegisteredServer, settings: ServerSettings): Promise<ServerLists> {
    const issues: FileIssue[] = [];
    let pending = false;
    const apply = async (source: ListSource): Promise<AppliedList | undefined> => {
      const applied = await this.#apply(source, server);
      if (applied === 'pending') {
        pending = true;
        return undefined;
      }
      if (applied && 'rule' in applied) issues.push(applied);
      return applied && 'rule' in applied ? undefined : applied;
    };
    const { whitelist: reference } = this.#options;
    let whitelist: AppliedList | undefined;
    for (const source of [
      ...(reference ? [{ kind: 'file', reference, shared: true } as const] : []),
      ...settings.whitelists,
    ]) {
      whitelist = await apply(source);
      if (whitelist || pending || issues.length > 0) break;
    }
    const excludes = await Promise.all(settings.excludes.map(apply));
    const registered = settings.registered && (await apply(settings.registered));
    return { whitelist, excludes: excludes.flatMap((list) => list ?? []), registered, issues, pending };
  }

  async #apply(source: ListSource, server: RegisteredServer): Promise<AppliedList | FileIssue | 'pending' | undefined> {
    const short = (file: string): string => shortPath(file, this.#options.host.home, server.project);
    if (source.kind === 'settings') {
      return { source, file: source.file, label: short(source.file), shared: source.shared, patterns: source.names };
    }
    const { file, name } = source.reference;
    const rule = 'config-unreadable';
    if (source.confinedTo && !isInside(source.confinedTo, realPath(file))) {
      const message = 'it lies outside the project that names it, and that project is not trusted.';
      return { rule, file, message, fix: 'Keep the list inside the project, or pass --trust-project.' };
    }
    const reading = await this.#read(source.reference);
    if (!reading) return 'pending';
    if (reading.kind === 'failed') {
      const message = `${reading.message.replace(/\.$/, '')}. mcptether cannot use this list.`;
      return {
        rule,
        file,
        line: reading.line,
        message,
        fix: 'Correct it; docs/whitelists.md has the forms that can be read.',
      };
    }
    const { all, byServer } = reading.list;
    const own = Object.hasOwn(byServer, server.name) ? byServer[server.name] : undefined;
    const patterns = own ?? all;
    return (
      patterns && {
        source,
        file,
        label: short(file) + (name ? `#${name}` : ''),
        shared: source.shared && !own,
        patterns,
      }
    );
  }

  async #read(reference: ListReference): Promise<ListReading | undefined> {
    const key = `${reference.file}#${reference.name}`;
    const stamp = this.#files.stamp(reference.file);
    let cached = this.#readings.get(key);
    if (cached?.stamp !== stamp) {
      cached = { stamp, latest: cached?.latest };
      cached.ready = this.#fill(cached, reference);
      this.#readings.set(key, cached);
    }
    await cached.ready?.catch((error: unknown) => {
      // The failure is ours and not the file's, so the next poll tries again.
      this.#readings.delete(key);
      throw error;
    });
    return cached.latest;
  }

  /** Resolves once the list is read or, in a live monitor, once a poll has waited long enough. */
  async #fill(cached: CachedReading, reference: ListReference): Promise<void> {
    const { readList } = await import('../../analysis/whitelists/read-list.js');
    let late = false;
    const store = (reading: ListReading): void => {
      cached.latest = reading;
      this.#lateArrival ||= late;
    };
    const done = readList(reference, this.#signal).then(store, (error: unknown) =>
      store({ kind: 'failed', message: messageOf(error) }),
    );
    await (this.#options.live ? Promise.race([done, delay(WAIT_MS, undefined, { ref: false })]) : done);
    late = true;
  }
}
