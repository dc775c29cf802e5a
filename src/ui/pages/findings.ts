import { bySeverity, RULES } from '../../model/rules.js';
import type { Finding } from '../../model/snapshot.js';
import { whose } from '../diagnosis.js';
import { MARKS, signed } from '../draw/glyphs.js';
import { dim, type Row, space, span } from '../draw/row.js';
import { hang, paragraph } from '../draw/wrap.js';
import { placeOf, type Scene } from '../scene.js';

export function apart(groups: readonly (readonly Row[])[]): Row[] {
  return groups.filter((rows) => rows.length > 0).flatMap((rows, index) => (index > 0 ? [[], ...rows] : rows));
}

export function findingRows({ snapshot }: Scene, finding: Finding, width: number, subject: Row = []): Row[] {
  const { rule, severity, file, line, message, fix } = finding;
  const sign = MARKS[severity];
  const place = file === undefined ? '' : ` · ${placeOf(snapshot, file, line)}`;
  const title = [...subject, span(rule, sign.style), dim(`  ${sign.word}, step ${RULES[rule].step}${place}`)];
  return [
    ...hang([signed(sign, ''), space(1)], title, width),
    ...paragraph(message, 'plain', width, [space(2)]),
    ...(fix ? paragraph(fix, 'plain', width, [span('  → ', 'accent')]) : []),
  ];
}

export function allFindings(scene: Scene, width: number): Row[] {
  const { findings, servers } = scene.snapshot;
  if (findings.length === 0) return [[dim('No findings.')]];
  const byId = new Map<string | null, string>(servers.map((server) => [server.id, whose(scene, server)]));
  // Those with no server come first among their equals: this page is the only place that has them in full.
  const sorted = findings.toSorted(
    (a, b) => bySeverity(a, b) || Number(byId.has(a.serverId)) - Number(byId.has(b.serverId)),
  );
  return apart(
    sorted.map((finding) => {
      const owner = byId.get(finding.serverId);
      const subject =
        finding.server === null ? [] : [span(finding.server, 'strong'), dim(owner ? ` (${owner})  ` : '  ')];
      return findingRows(scene, finding, width, subject);
    }),
  );
}
