// The whitelists, exclusions and lists of registered tools that apply to a server, read once for each change.
import type { FileSlip } from '../../clients/adapter.js';
import type { RegisteredServer } from '../../clients/survey.js';
import type { Files } from '../../files/files.js';
import { realPath } from '../../files/folders.js';
import { isInside, shortPath } from '../../model/paths.js';
import type { ListSource, ServerSettings } from '../../settings/for-server.js';
import type { ListReading } from '../../whitelist/read-list.js';
import type { ListReference } from '../../whitelist/reference.js';
import type { MonitorOptions } from '../options.js';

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
  readonly slips: readonly FileSlip[];
};

export class ToolLists {
  readonly #options: MonitorOptions;
  readonly #files: Files;
  readonly #readings = new Map<string, { readonly stamp: string; readonly reading: Promise<ListReading> }>();

  constructor(options: MonitorOptions, files: Files) {
    this.#options = options;
    this.#files = files;
  }

  /** The servers that `--whitelist` has a list for by name. */
  async namedServers(): Promise<string[]> {
    const reading = this.#options.whitelist && (await this.#read(this.#options.whitelist));
    return reading?.kind === 'read' ? Object.keys(reading.list.byServer) : [];
  }

  async read(server: RegisteredServer, settings: ServerSettings): Promise<ServerLists> {
    const slips: FileSlip[] = [];
    const apply = async (source: ListSource): Promise<AppliedList | undefined> => {
      const applied = await this.#apply(source, server);
      if (applied && 'rule' in applied) slips.push(applied);
      return applied && 'rule' in applied ? undefined : applied;
    };
    const { whitelist: reference } = this.#options;
    let whitelist: AppliedList | undefined;
    for (const source of [
      ...(reference ? [{ kind: 'file', reference, shared: true } as const] : []),
      ...settings.whitelists,
    ]) {
      whitelist = await apply(source);
      if (whitelist || slips.length > 0) break;
    }
    const excludes = await Promise.all(settings.excludes.map(apply));
    const registered = settings.registered && (await apply(settings.registered));
    return { whitelist, excludes: excludes.flatMap((list) => list ?? []), registered, slips };
  }

  async #apply(source: ListSource, server: RegisteredServer): Promise<AppliedList | FileSlip | undefined> {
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

  #read(reference: ListReference): Promise<ListReading> {
    const key = `${reference.file}#${reference.name}`;
    const stamp = this.#files.stamp(reference.file);
    let cached = this.#readings.get(key);
    if (cached?.stamp !== stamp) {
      cached = { stamp, reading: import('../../whitelist/read-list.js').then((reader) => reader.readList(reference)) };
      this.#readings.set(key, cached);
    }
    return cached.reading;
  }
}
