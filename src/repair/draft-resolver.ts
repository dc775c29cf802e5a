// Asking a client adapter which servers it would find in the draft, with the answer cached until the next edit.
import type { ResolvedConfig } from '../clients/adapter.js';
import { entryKey, type ClientConfig } from '../clients/discovery.js';
import type { Files } from '../files/files.js';
import type { Host } from '../model/host.js';
import type { Draft } from './draft.js';
import { OneServerView, type SeparableTable, separableTables } from './one-server-view.js';

/**
 * Resolves with the running agent's command-line flags or, if `asNewSession`, without them. The answer holds for the
 * named server, and may lack the others or their edits.
 */
export type DraftResolver = (config: ClientConfig, name: string, asNewSession: boolean) => ResolvedConfig;

/** One client's config in one project. */
type CachedConfig = {
  readonly resolve: (files: Files) => ResolvedConfig;
  readonly unedited: ResolvedConfig;
  readonly tables: readonly SeparableTable[];
  last?: { readonly revision: number; readonly only: string | undefined; readonly resolution: ResolvedConfig };
};

/**
 * Whether `--trust-project` applied to `onDisk`. That is not recorded, but it shows: the flag approves entries that the
 * client's own files do not.
 */
export function wasTrustedByFlag(onDisk: ResolvedConfig, withoutFlag: ResolvedConfig): boolean {
  const approved = new Set(onDisk.entries.filter(({ state }) => state !== 'unapproved').map(entryKey));
  const unapproved = withoutFlag.entries.filter(({ state }) => state === 'unapproved');
  return onDisk.trusted && (!withoutFlag.trusted || unapproved.some((entry) => approved.has(entryKey(entry))));
}

/** `oneServer` takes the same time however many servers there are. `allServers` also sees what one does to another. */
export function createDraftResolvers(
  host: Host,
  unedited: Files,
  draft: Draft,
): { readonly oneServer: DraftResolver; readonly allServers: DraftResolver } {
  const withAgentFlags = new Map<ResolvedConfig, CachedConfig>();
  const withoutAgentFlags = new Map<ResolvedConfig, CachedConfig>();

  function cached({ adapter, project, agent, resolution: onDisk }: ClientConfig, asNewSession: boolean): CachedConfig {
    const cache = asNewSession ? withoutAgentFlags : withAgentFlags;
    const known = cache.get(onDisk);
    if (known) return known;
    const withoutFlag = adapter.resolve({ host, files: unedited, project, agent, trustProject: false });
    const trustProject = wasTrustedByFlag(onDisk, withoutFlag);
    const resolve = (files: Files): ResolvedConfig =>
      adapter.resolve({ host, files, project, agent: asNewSession ? undefined : agent, trustProject });
    const resolution = trustProject || asNewSession ? resolve(unedited) : withoutFlag;
    const config = { resolve, unedited: resolution, tables: separableTables(resolution.entries) };
    cache.set(onDisk, config);
    return config;
  }

  function current(config: CachedConfig, only?: string): ResolvedConfig {
    const { revision } = draft;
    if (revision === 0 || (only !== undefined && !draft.hasEdited(only))) return config.unedited;
    if (config.last?.revision !== revision || config.last.only !== only) {
      const files = only === undefined ? draft : new OneServerView(draft, config.tables, only);
      config.last = { revision, only, resolution: config.resolve(files) };
    }
    return config.last.resolution;
  }

  return {
    oneServer: (config, name, asNewSession) => current(cached(config, asNewSession), name),
    allServers: (config, _name, asNewSession) => current(cached(config, asNewSession)),
  };
}
