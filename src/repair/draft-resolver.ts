// Asking a client adapter which servers it would find in the draft, with the answer cached until the next edit.
import type { ResolvedConfig } from '../clients/adapter.js';
import { entryKey, type ClientConfig } from '../clients/discovery.js';
import type { Host } from '../model/host.js';
import type { Draft } from './draft.js';

/** Resolves with the running agent's command-line flags or, if `asNewSession`, without them. */
export type DraftResolver = (config: ClientConfig, asNewSession: boolean) => ResolvedConfig;

type CachedResolution = {
  readonly revision: number;
  readonly trustProject: boolean;
  readonly resolution: ResolvedConfig;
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

export function createDraftResolver(host: Host, draft: Draft): DraftResolver {
  const withAgentFlags = new Map<ResolvedConfig, CachedResolution>();
  const withoutAgentFlags = new Map<ResolvedConfig, CachedResolution>();
  return ({ adapter, project, agent, resolution: onDisk }, asNewSession) => {
    const read = (trustProject: boolean, as: ClientConfig['agent']): CachedResolution => ({
      revision: draft.revision,
      trustProject,
      resolution: adapter.resolve({ host, files: draft, project, agent: as, trustProject }),
    });
    let first = withAgentFlags.get(onDisk);
    if (!first) {
      first = read(false, agent);
      if (wasTrustedByFlag(onDisk, first.resolution)) first = read(true, agent);
      withAgentFlags.set(onDisk, first);
    }
    const cache = asNewSession ? withoutAgentFlags : withAgentFlags;
    const known = cache.get(onDisk);
    const current =
      known?.revision === draft.revision ? known : read(first.trustProject, asNewSession ? undefined : agent);
    cache.set(onDisk, current);
    return current.resolution;
  };
}
