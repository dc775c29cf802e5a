import type { Resolution } from '../clients/adapter.js';
import { entryKey, type View } from '../clients/survey.js';
import type { Host } from '../model/host.js';
import type { Draft } from './draft.js';

/** What a view's client makes of the draft as it now stands. */
export type Rereader = (view: View) => Resolution;

type Reading = { readonly revision: number; readonly trustProject: boolean; readonly resolution: Resolution };

/** A view does not say whether --trust-project covered it, but if so it approves what the client's files do not. */
function wasFlagged(seen: Resolution, unflagged: Resolution): boolean {
  const approved = new Set(seen.entries.filter(({ state }) => state !== 'unapproved').map(entryKey));
  const held = unflagged.entries.filter(({ state }) => state === 'unapproved');
  return seen.trusted && (!unflagged.trusted || held.some((entry) => approved.has(entryKey(entry))));
}

export function rereaderOf(host: Host, draft: Draft): Rereader {
  const readings = new Map<Resolution, Reading>();
  return ({ adapter, project, agent, resolution: seen }) => {
    const read = (trustProject: boolean): Reading => ({
      revision: draft.revision,
      trustProject,
      resolution: adapter.resolve({ host, files: draft, project, agent, trustProject }),
    });
    let reading = readings.get(seen);
    if (!reading) {
      reading = read(false);
      if (wasFlagged(seen, reading.resolution)) reading = read(true);
    } else if (reading.revision !== draft.revision) reading = read(reading.trustProject);
    readings.set(seen, reading);
    return reading.resolution;
  };
}
