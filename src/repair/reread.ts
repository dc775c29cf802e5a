import type { Resolution } from '../clients/adapter.js';
import { entryKey, type View } from '../clients/survey.js';
import type { Host } from '../model/host.js';
import type { Draft } from './draft.js';

/** What a view's client makes of the draft as it now stands: with its agent's flags, or as a new session would. */
export type Rereader = (view: View, asNewSession: boolean) => Resolution;

type Reading = { readonly revision: number; readonly trustProject: boolean; readonly resolution: Resolution };

/** A view does not say whether --trust-project covered it, but if so it approves what the client's files do not. */
export function wasFlagged(seen: Resolution, unflagged: Resolution): boolean {
  const approved = new Set(seen.entries.filter(({ state }) => state !== 'unapproved').map(entryKey));
  const held = unflagged.entries.filter(({ state }) => state === 'unapproved');
  return seen.trusted && (!unflagged.trusted || held.some((entry) => approved.has(entryKey(entry))));
}

export function rereaderOf(host: Host, draft: Draft): Rereader {
  const readings = new Map<Resolution, Reading>();
  const newSessions = new Map<Resolution, Reading>();
  return ({ adapter, project, agent, resolution: seen }, asNewSession) => {
    const read = (trustProject: boolean, as: View['agent']): Reading => ({
      revision: draft.revision,
      trustProject,
      resolution: adapter.resolve({ host, files: draft, project, agent: as, trustProject }),
    });
    let first = readings.get(seen);
    if (!first) {
      first = read(false, agent);
      if (wasFlagged(seen, first.resolution)) first = read(true, agent);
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
