// A snapshot as the text of `check`.
import stringWidth from 'string-width';
import type { Tone } from '../model/actions.js';
import { agentName } from '../model/agent-name.js';
import { CONNECTORS_NOT_READ } from '../model/connectors.js';
import { groupBy } from '../model/group-by.js';
import { shortPath } from '../model/paths.js';
import type { Finding, Server, Snapshot } from '../model/snapshot.js';
import { caveatsOf, connectionsOf, type Diagnosed } from '../model/caveats.js';
import { count } from '../model/text.js';
import { connectionMark, connectionWord, GLYPHS, type Mark, stepMarks, verdict, worstFirst } from '../model/verdict.js';
import type { Paint } from './colour.js';

const TONES: Readonly<Record<Mark, Tone>> = {
  pass: 'good',
  info: 'dim',
  warning: 'warning',
  error: 'error',
  unknown: 'dim',
  none: 'dim',
};
const MAX_NAME_WIDTH = 24;
const MAX_LIST_WIDTH = 100;

export function marked(mark: Mark, text: string, paint: Paint): string {
  return paint(`${GLYPHS[mark]} ${text}`, TONES[mark]);
}

/** A finding's message names only the first tools of a long list. A CI log should name them all. */
function fullToolList({ tools = [], message, severity }: Finding): string[] {
  if (severity === 'info' || tools.length <= 20 || tools.every((tool) => message.includes(tool))) return [];
  const rows = [''];
  for (const tool of tools) {
    const row = rows.pop() ?? '';
    rows.push(...(row.length + tool.length < MAX_LIST_WIDTH ? [`${row} ${tool}`] : [row, ` ${tool}`]));
  }
  return rows.map((row) => `   ${row}`);
}

export function findingLines(finding: Finding, paint: Paint): string[] {
  const { severity, rule, message, fix } = finding;
  return [
    `  ${marked(severity, `${severity} ${rule}`, paint)}: ${message}`,
    ...fullToolList(finding),
    `    ${paint(`→ ${fix}`, 'dim')}`,
  ];
}

function connectionLines(server: Server, findings: readonly Finding[], { agents }: Snapshot, paint: Paint): string[] {
  return connectionsOf(server).flatMap((connection) => {
    const { agentPid, evidence, next } = connection;
    const state = marked(connectionMark(connection), connectionWord(connection), paint);
    const isInFinding = findings.some(({ message }) => message === evidence);
    return [
      `  ${state} for ${agentName(agents, agentPid)}${isInFinding ? '' : `: ${evidence}`}`,
      ...(next ? [`    ${paint(`→ ${next}`, 'dim')}`] : []),
    ];
  });
}

function serverLines(
  snapshot: Snapshot,
  server: Server,
  findings: readonly Finding[],
  width: number,
  origin: string,
  paint: Paint,
): string[] {
  const steps = stepMarks(server, snapshot).map(({ mark, label }) => marked(mark, label, paint));
  const name = paint(server.name, 'heading') + ' '.repeat(Math.max(0, width - stringWidth(server.name)));
  const { state, message } = server.probe;
  const why =
    state === 'skipped' && server.state !== 'off' && message
      ? ` Not probed${server.tools ? ' now' : ''}: ${message}.`
      : '';
  return [
    `${name}  ${steps.join('  ')}${paint(origin, 'dim')}`,
    `  ${verdict(server, [])}${why}`,
    ...connectionLines(server, findings, snapshot, paint),
    ...findings.flatMap((finding) => findingLines(finding, paint)),
    '',
  ];
}

function nothingFound({ files, home, projects }: Snapshot): string[] {
  const places = [...new Map(files.map(({ file, found }) => [file, found]))];
  return [
    'No MCP servers were found. These are the files that would hold them:',
    ...places.map(([file, found]) => `  ${shortPath(file, home, projects[0])}${found ? '' : ' (not there)'}`),
    CONNECTORS_NOT_READ,
    'To see mcptether at work, run: mcptether demo',
    '',
  ];
}

export function summaryLine(snapshot: Diagnosed, paint: Paint): string {
  const totals = (['error', 'warning'] as const).flatMap((severity) => {
    const amount = snapshot.findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? marked(severity, count(amount, severity), paint) : [];
  });
  const caveats = caveatsOf(snapshot).join(', ');
  if (totals.length > 0) return [...totals, ...(caveats ? [marked('unknown', caveats, paint)] : [])].join('  ');
  return caveats
    ? marked('unknown', `no errors or warnings, but ${caveats}`, paint)
    : marked('pass', 'no errors or warnings', paint);
}

/** Each of the `shown` servers in full, with a blank line after it. */
export function serverSections(snapshot: Snapshot, shown: readonly Server[], paint: Paint): string[] {
  const { servers, findings, projects, home } = snapshot;
  const byServer = groupBy(findings, ({ serverId }) => serverId);
  const width = Math.min(MAX_NAME_WIDTH, Math.max(0, ...shown.map(({ name }) => stringWidth(name))));
  const manyClients = new Set(servers.flatMap(({ client, sharedWith }) => [client, ...sharedWith])).size > 1;
  const originOf = ({ id, name, client, sharedWith, project, registrations: [first] }: Server): string => {
    const hasNamesake = first?.scope === 'flag' && servers.some((other) => other.name === name && other.id !== id);
    const parts = [
      ...(hasNamesake ? [shortPath(first.file, home, projects[0])] : []),
      ...(manyClients ? [client, ...sharedWith] : []),
      ...(projects.length > 1 ? [shortPath(project, home)] : []),
    ];
    return parts.length > 0 ? `  (${parts.join(', ')})` : '';
  };
  return shown.flatMap((server) =>
    serverLines(snapshot, server, byServer.get(server.id) ?? [], width, originOf(server), paint),
  );
}

export function textReport(snapshot: Snapshot, paint: Paint): string[] {
  const { servers, findings, agents, projects, home, stale } = snapshot;
  const general = findings.flatMap((finding) => (finding.serverId === null ? findingLines(finding, paint) : []));
  return [
    [
      paint('mcptether', 'heading'),
      projects.map((project) => shortPath(project, home)).join(', '),
      count(agents.length, 'agent'),
      count(servers.length, 'server'),
    ].join('  '),
    '',
    ...(stale ? [marked('error', `Out of date since ${stale.since}. ${stale.reason}`, paint), ''] : []),
    ...(general.length > 0 ? [...general, ''] : []),
    ...(servers.length === 0 ? nothingFound(snapshot) : []),
    ...serverSections(snapshot, worstFirst(snapshot), paint),
    summaryLine(snapshot, paint),
  ];
}
