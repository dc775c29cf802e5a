// A fleet as the text of `check`. Only the servers that need attention are given in full, so that 200 hosts can be read.
import { type Caveat, caveatOf } from '../../model/caveats.js';
import { FILE_STATES, type Fleet, type FleetEntry, projectsOf } from '../../model/fleet/fleet.js';
import { ageOf } from '../../model/fleet/freshness.js';
import { combined, countHosts, fileFaultCounts } from '../../model/fleet/totals.js';
import { groupBy } from '../../model/group-by.js';
import type { Server, Snapshot } from '../../model/snapshot.js';
import { count } from '../../model/text.js';
import { type Mark, worstFirst } from '../../model/verdict.js';
import type { Paint } from '../colour.js';
import { findingLines, marked, serverSections, summaryLine } from '../text.js';

type Standing = Caveat | 'ok' | 'off' | 'not known';

const MARKS: Readonly<Partial<Record<Standing, Mark>>> = { ok: 'pass', off: 'none' };

function headingOf(entry: FleetEntry, now: number, paint: Paint): string {
  const { name, file, state, snapshot, mark } = entry;
  return [
    marked(mark, name, paint),
    snapshot ? `${FILE_STATES[state]}, ${ageOf(snapshot, now)}` : FILE_STATES[state],
    projectsOf(entry).join(', '),
    paint(`(${file})`, 'dim'),
  ]
    .filter(Boolean)
    .join('  ');
}

function snapshotLines(snapshot: Snapshot, paint: Paint): string[] {
  const { findings, stale } = snapshot;
  const flagged = new Set(findings.flatMap(({ severity, serverId }) => (severity === 'info' ? [] : serverId)));
  const needsAttention = (server: Server): boolean => flagged.has(server.id) || caveatOf(server) === 'broken';
  const standingOf = (server: Server): Standing => {
    if (server.state === 'off') return 'off';
    return stale ? 'not known' : (caveatOf(server) ?? 'ok');
  };
  const servers = worstFirst(snapshot);
  const others = groupBy(
    servers.filter((server) => !needsAttention(server)),
    standingOf,
  );
  return [
    ...serverSections(snapshot, servers.filter(needsAttention), paint).filter(Boolean),
    ...[...others].map(([standing, some]) => {
      const label = marked(MARKS[standing] ?? 'unknown', standing, paint);
      return `${label}: ${some.map(({ name }) => name).join(', ')}`;
    }),
    ...(servers.length === 0 ? ['No MCP servers were found.'] : []),
  ];
}

function entryLines({ snapshot, findings, replacedBy }: FleetEntry, paint: Paint): string[] {
  if (replacedBy !== undefined) return [`  Not counted: ${replacedBy} is newer.`];
  const known = new Set<string | null>(snapshot?.servers.map(({ id }) => id));
  const general = findings.filter(({ serverId, severity }) => !known.has(serverId) && severity !== 'info');
  return [
    ...general.flatMap((finding) => findingLines(finding, paint)),
    ...(snapshot ? snapshotLines(snapshot, paint).map((line) => `  ${line}`) : []),
  ];
}

export function fleetSummaryLine(fleet: Fleet, paint: Paint): string {
  const hosts = [count(countHosts(fleet), 'host'), ...fileFaultCounts(fleet)].join(', ');
  return `${summaryLine(combined(fleet), paint)}  (${hosts})`;
}

export function fleetTextReport(fleet: Fleet, now: number, paint: Paint): string[] {
  return [
    [
      paint('mcptether', 'heading'),
      count(countHosts(fleet), 'host'),
      count(fleet.flat().length, 'file'),
      count(combined(fleet).servers.length, 'server'),
    ].join('  '),
    '',
    ...fleet.flatMap((entries) => [
      ...entries.flatMap((entry) => [headingOf(entry, now, paint), ...entryLines(entry, paint)]),
      '',
    ]),
    fleetSummaryLine(fleet, paint),
  ];
}
