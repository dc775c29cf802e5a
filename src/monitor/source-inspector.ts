import type { Files } from '../files/files.js';
import { unwrapped, wrapLineOf } from '../files/wrap-line.js';
import type { SourceIssue } from '../model/observations.js';
import type { ConfiguredServer } from './config/configured-server.js';

type CachedInspection = {
  readonly key: string;
  issues: readonly SourceIssue[];
  stamps?: ReadonlyMap<string, string>;
  done?: Promise<void>;
};

/** What the source rules found in each server's own code, read again when one of its files changes. */
export class SourceInspector {
  readonly #files: Files;
  readonly #changed: () => void;
  readonly #signal: AbortSignal;
  #inspections = new Map<string, CachedInspection>();

  constructor(files: Files, changed: () => void, signal: AbortSignal) {
    this.#signal = signal;
    this.#files = files;
    this.#changed = changed;
  }

  of(serverId: string): readonly SourceIssue[] {
    return this.#inspections.get(serverId)?.issues ?? [];
  }

  update(configuredServers: readonly ConfiguredServer[]): void {
    const inspections = new Map<string, CachedInspection>();
    for (const { registered, settings } of configuredServers) {
      const launch = registered.main.winner?.launch;
      if (launch?.transport !== 'stdio' || wrapLineOf(launch)?.remote) continue;
      const key = JSON.stringify([launch.command, launch.args, launch.cwd, settings.source]);
      const before = this.#inspections.get(registered.id);
      // Asking for every stamp also keeps each file watched.
      const edited = [...(before?.stamps ?? [])].filter(([file, stamp]) => this.#files.stamp(file) !== stamp);
      const inspection = before?.key === key && edited.length === 0 ? before : { key, issues: before?.issues ?? [] };
      inspections.set(registered.id, inspection);
      inspection.done ??= import('../analysis/source/inspect.js')
        .then(({ inspectSource }) => inspectSource(unwrapped(launch), settings.source, this.#signal))
        .then(
          ({ issues, files }) => {
            const mayDiffer = issues.length + inspection.issues.length > 0;
            inspection.issues = issues;
            inspection.stamps = new Map(files.map((file) => [file, this.#files.stamp(file)]));
            if (mayDiffer) this.#changed();
          },
          // Source that cannot be parsed gives no source findings. The server's other checks go on.
          () => undefined,
        );
    }
    this.#inspections = inspections;
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#inspections.values()].flatMap(({ done }) => done ?? []));
  }
}
