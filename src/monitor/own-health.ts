// A monitor that cannot look must not go on showing what it last saw as if it were true.
import type { Snapshot } from '../model/snapshot.js';
import { type Stale, withNothingVerified } from '../model/stale.js';
import { PROBE_FAULT_PREFIX } from './tools/prober.js';

const FAILING = { evidence: 'mcptether itself is failing, so it cannot tell.', next: 'Restart mcptether.' };

export function markedStale(snapshot: Snapshot, stale: Stale): Snapshot {
  return withNothingVerified(snapshot, stale, FAILING);
}

/** Why mcptether itself could not run a probe. An `earlier` reason stands until the probes under way have ended. */
export function probeFault({ servers }: Snapshot, earlier: string | undefined): string | undefined {
  const failed = servers.find(
    ({ probe }) => probe.state === 'skipped' && probe.message?.startsWith(PROBE_FAULT_PREFIX),
  );
  return failed?.probe.message ?? (servers.some(({ probe }) => probe.state === 'running') ? earlier : undefined);
}
