// A fleet as GitHub Actions annotations, each with its host and the age of its snapshot.
import type { Fleet } from '../../model/fleet/fleet.js';
import { ageOf } from '../../model/fleet/freshness.js';
import { withoutColour } from '../colour.js';
import { annotation } from '../github.js';
import { fleetSummaryLine } from './text.js';

export function fleetGithubReport(fleet: Fleet, now: number, workspace: string): string[] {
  return [
    ...fleet.flat().flatMap(({ name, snapshot, findings }) => {
      const origin = snapshot ? `${name} (${ageOf(snapshot, now)})` : name;
      return findings.map((finding) => annotation(finding, snapshot?.servers ?? [], workspace, origin));
    }),
    `mcptether: ${fleetSummaryLine(fleet, withoutColour)}`,
  ];
}
