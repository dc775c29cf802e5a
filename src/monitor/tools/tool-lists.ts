// The whitelists, exclusions and lists of registered tools that apply to a server, read once for each change.
import type { ServerSource } from '../../analysis/registrations/server-source.js';
import type { FileIssue } from '../../clients/adapter.js';
import type { RegisteredServer } from '../../clients/discovery.js';
import type { Files } from '../../files/files.js';
import { realPath } from '../../files/folders.js';
import { serverBehind } from '../../files/wrap-line.js';
import type { StdioLaunch } from '../../model/launch.js';
import { isInside, shortPath } from '../../model/paths.js';
import { messageOf } from '../../model/text.js';
import type { ListSource, ServerSettings } from '../config/server-settings.js';
import type { ListReading } from '../../analysis/whitelists/read-list.js';
import type { ListReference } from '../../analysis/whitelists/reference.js';
import type { MonitorOptions } from '../options.js';
import { ReadingCache } from './reading-cache.js';

type AppliedList = {
  /** Undefined for a union of lists, and for one from a pipe. */
  readonly source?: ListSource;
  readonly file: string;
  readonly label: string;
  readonly shared: boolean;
  readonly patterns: readonly string[];
  /** What `fix --whitelist-add` needs in order to find the list. Undefined if it cannot add to it. */
  readonly fixArguments?: readonly string[];
  readonly references: readonly ListReference[];
  /** The other files that the list takes names from. */
  readonly writtenIn: readonly string[];
};

export type ServerLists = {
  readonly whitelist?: AppliedList;
  readonly excludes: readonly AppliedList[];
  readonly registered?: AppliedList;
  /** Read by `check`, or if a whitelist applies, unless the settings settle which tools the server has. */
  readonly source?: ServerSource;
  /** Even with no whitelist, a server that removes tools must show which ones. */
  readonly isStrict?: boolean;
  /** Lists that could not be read. With any, the server cannot be audited. */
  readonly issues: readonly FileIssue[];
  /** A list is still being read, so nothing can be said of the tools yet. */
  readonly pending: boolean;
};

function unionOf(lists: readonly AppliedList[]): AppliedList | undefined {
  const [first, second] = lists;
  if (!first || !second) return first;
  return {
    file: first.file,
    label: lists.map(({ label }) => label).join(' + '),
    shared: lists.some(({ shared }) => shared),
    patterns: lists.flatMap(({ patterns }) => patterns),
    references: lists.flatMap(({ references }) => references),
    writtenIn: [],
  };
}

export class ToolLists {
  readonly #options: MonitorOptions;
  readonly #signal: AbortSignal;
  readonly #lists: ReadingCache<ListReading>;
  readonly #sources: ReadingCache<ServerSource>;

  constructor(options: MonitorOptions, files: Files, signal: AbortSignal) {
    this.#signal = signal;
    this.#options = options;
    this.#lists = new ReadingCache(files, options.live === true, ({ imported = [] }) => imported);
    this.#sources = new ReadingCache(files, options.live === true, (source) => source.files);
  }

  /** Whether anything that a poll did not wait for has been read since the last call. */
  takeLateArrival(): boolean {
    return [this.#lists.takeLateArrival(), this.#sources.takeLateArrival()].includes(true);
  }

  /** The servers that `--whitelist` has a list for by name. */
  async namedServers(): Promise<string[]> {
    const readings = await Promise.all((this.#options.whitelists ?? []).map((reference) => this.#read(reference)));
    return [
      ...new Set(readings.flatMap((reading) => (reading?.kind === 'read' ? Object.keys(reading.list.byServer) : []))),
    ];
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
    const flagged = await Promise.all(
      (this.#options.whitelists ?? []).map((reference) => apply({ kind: 'file', reference, shared: true })),
    );
    // A union that lacks one of its lists would name tools that are not stripped.
    let whitelist = issues.length > 0 ? undefined : unionOf(flagged.flatMap((list) => list ?? []));
    if (whitelist?.fixArguments) whitelist = { ...whitelist, fixArguments: ['--whitelist', whitelist.label] };
    for (const source of settings.whitelists) {
      if (whitelist || pending || issues.length > 0) break;
      whitelist = await apply(source);
    }
    const excludes = await Promise.all(settings.excludes.map(apply));
    const registered = settings.registered && (await apply(settings.registered));
    const written = server.main.winner?.launch;
    const launch = written && serverBehind(written);
    let source: ServerSource | undefined;
    if (
      launch?.transport === 'stdio' &&
      (whitelist || settings.auditEnv || this.#options.gate) &&
      !registered &&
      settings.filters !== false
    ) {
      source = await this.#readSource(launch, settings, whitelist);
      pending ||= source === undefined;
    }
    const isStrict = this.#options.production || settings.filters === true;
    return {
      whitelist,
      excludes: excludes.flatMap((list) => list ?? []),
      registered,
      source,
      isStrict,
      issues,
      pending,
    };
  }

  async #apply(source: ListSource, server: RegisteredServer): Promise<AppliedList | FileIssue | 'pending' | undefined> {
    const short = (file: string): string => shortPath(file, this.#options.host.home, server.project);
    if (source.kind === 'settings') {
      const { file, shared, names: patterns } = source;
      return { source, file, label: short(file), shared, patterns, fixArguments: [], references: [], writtenIn: [] };
    }
    const { file, name, confinedTo, piped } = source.reference;
    const rule = 'config-unreadable';
    if (confinedTo && !isInside(confinedTo, realPath(file))) {
      const message = 'it lies outside the project that names it, and that project is not trusted.';
      return { rule, file, message, fix: 'Keep the list inside the project, or pass --trust-project.' };
    }
    const reading = await this.#read(source.reference);
    if (!reading) return 'pending';
    if (reading.kind === 'failed') {
      return {
        rule,
        file: reading.file ?? file,
        line: reading.line,
        message: `${reading.message.replace(/\.$/, '')}. mcptether cannot use this list.`,
        fix: 'Correct it; docs/reference/whitelists.md has the forms that can be read. For a computed list, pipe the names to --whitelist -.',
      };
    }
    const { all, byServer } = reading.list;
    const own = Object.hasOwn(byServer, server.name) ? byServer[server.name] : undefined;
    const patterns = own ?? all;
    return (
      patterns && {
        source: piped === undefined ? source : undefined,
        file,
        label: (piped === undefined ? short(file) : file) + (name ? `#${name}` : ''),
        shared: source.shared && !own,
        patterns,
        fixArguments: reading.editable.includes(own ? server.name : '*') ? [] : undefined,
        references: [source.reference],
        writtenIn: reading.writtenIn.filter((other) => other !== file),
      }
    );
  }

  #read(reference: ListReference): Promise<ListReading | undefined> {
    const { file, name, confinedTo, piped } = reference;
    return this.#lists.get(JSON.stringify([file, name, confinedTo]), piped === undefined ? [file] : [], async () => {
      const { readList } = await import('../../analysis/whitelists/read-list.js');
      return () =>
        readList(reference, this.#signal).catch(
          (error: unknown): ListReading => ({ kind: 'failed', message: messageOf(error) }),
        );
    });
  }

  #readSource(
    launch: StdioLaunch,
    settings: ServerSettings,
    whitelist: AppliedList | undefined,
  ): Promise<ServerSource | undefined> {
    const lists = [...(whitelist?.references ?? []), ...(whitelist?.writtenIn ?? []).map((file) => ({ file }))];
    const question = { lists, isKnownToFilter: settings.filters === true || settings.auditEnv !== undefined };
    const key = JSON.stringify([launch.command, launch.args, launch.cwd, launch.env, settings.source, question]);
    return this.#sources.get(key, [], async () => {
      const { readServerSource } = await import('../../analysis/registrations/server-source.js');
      return () =>
        readServerSource(launch, settings.source, question, this.#signal).catch(
          (error: unknown): ServerSource => ({
            files: [],
            holdsWhitelist: whitelist !== undefined,
            removesTools: false,
            registrations: { kind: 'over-limit', why: messageOf(error) },
          }),
        );
    });
  }
}
