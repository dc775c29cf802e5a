// A fleet as the JSON of `check`.
import type { Fleet, FleetEntry } from '../../model/fleet/fleet.js';
import { bySeverity } from '../../model/rules.js';

const hostOf = (entry: FleetEntry | undefined): string | null => entry?.snapshot?.host ?? null;

export function fleetJsonReport(fleet: Fleet, now: number): string[] {
  const hosts = fleet.map((entries) => ({
    host: hostOf(entries[0]),
    snapshots: entries.map(({ file, state, replacedBy, snapshot }) => ({
      file,
      state,
      ageSeconds: snapshot ? Math.round((now - Date.parse(snapshot.takenAt)) / 1000) : null,
      replacedBy,
      snapshot: snapshot ?? null,
    })),
  }));
  // At the top, as in a snapshot, so that a script that reads `findings` works on one file and on many.
  const findings = fleet
    .flat()
    .flatMap((entry) => entry.findings.map((finding) => ({ host: hostOf(entry), from: entry.file, ...finding })))
    .sort(bySeverity);
  return [JSON.stringify({ version: 1, checkedAt: new Date(now).toISOString(), findings, hosts }, null, 2)];
}
