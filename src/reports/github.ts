// A snapshot as GitHub Actions workflow commands, which the runner turns into annotations.
import { relative } from 'node:path';
import { isInside } from '../model/paths.js';
import type { Severity } from '../model/rules.js';
import type { Finding, Server, Snapshot } from '../model/snapshot.js';
import { withoutColour } from './colour.js';
import { findingInFull, placeOf } from './finding-text.js';
import { summaryLine } from './text.js';

const LEVELS: Readonly<Record<Severity, string>> = { error: 'error', warning: 'warning', info: 'notice' };

const escapeMessage = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** `origin` names the machine, in a report on several. */
export function annotation(finding: Finding, servers: readonly Server[], workspace: string, origin?: string): string {
  const { severity, rule, server } = finding;
  const place = placeOf(finding, servers);
  // GitHub can show only a file of the repository. The message names any other.
  const shown = place && isInside(workspace, place.file) ? place : undefined;
  const properties = Object.entries({
    file: shown && relative(workspace, shown.file),
    line: shown?.line,
    title: [origin, server, rule].filter((part) => typeof part === 'string').join(': '),
  }).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${escapeProperty(String(value))}`));
  // The log of a job shows the message without its title.
  const message = (origin === undefined ? '' : `${origin}: `) + findingInFull(finding, shown ? undefined : place);
  return `::${LEVELS[severity]} ${properties.join(',')}::${escapeMessage(message)}`;
}

/** No outside text is printed on a line of its own, where the runner would obey a command in it. */
export function githubReport(snapshot: Snapshot, workspace: string): string[] {
  return [
    ...snapshot.findings.map((finding) => annotation(finding, snapshot.servers, workspace)),
    `mcptether: ${summaryLine(snapshot, withoutColour)}`,
  ];
}
