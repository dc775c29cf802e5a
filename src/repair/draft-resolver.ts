import type { ResolvedConfig } from '../clients/adapter.js';
import { entryKey, type ClientConfig } from '../clients/discovery.js';
import type { Host } from '../model/host.js';
import type { Draft } from './draft.js';

/** What a view's client makes of the draft as it now stands: with its agent's flags, or as a new session would. */
export type DraftResolver = (view: ClientConfig, asNewSession: boolean) => ResolvedConfig;

type CachedResolution = {
  readonly revision: number;
  readonly trustProject: boolean;
  readonly resolution: ResolvedConfig;
};

/** A view does not say whether --trust-project covered it, but if so it approves what the client's files do not. */
export function wasTrustedByFlag(seen: ResolvedConfig, unflagged: ResolvedConfig): boolean {
  const approved = new Set(seen.entries.filter(({ state }) => state !== 'unapproved').map(entryKey));
  const held = unflagged.entries.filter(({ state }) => state === 'unapproved');
  return seen.trusted && (!unflagged.trusted || held.some((entry) => approved.has(entryKey(entry))));
}

export function createDraftResolver(host: Host, draft: Draft): DraftResolver {
  const readings = new Map<ResolvedConfig, CachedResolution>();
  const newSessions = new Map<ResolvedConfig, CachedResolution>();
  return ({ adapter, project, agent, resolution: seen }, asNewSession) => {
    const read = (trustProject: boolean, as: ClientConfig['agent']): CachedResolution => ({
      revision: draft.revision,
      trustProject,
      resolution: adapter.resolve({ host, files: draft, project, agent: as, trustProject }),
    });
    let first = readings.get(seen);
    if (!first) {
      first = read(false, agent);
      if (wasTrustedByFlag(seen, first.resolution)) first = read(true, agent);
      readings.set(seen, first);
    }
    const cache = asNewSession ? newSessions : readings;
    const known = cache.get(seen);
    const reading =
      known?.revision === draft.revision ? known : read(first.trustProject, asNewSession ? undefined : agent);
    cache.set(seen, reading);
    return reading.resolution;
  };
}
