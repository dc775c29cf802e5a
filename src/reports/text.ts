// A snapshot as the text of `check`.
import stringWidth from 'string-width';
import type { Tone } from '../model/actions.js';
import { groupBy } from '../model/group-by.js';
import { shortPath } from '../model/paths.js';
import type { Finding, Server, Snapshot } from '../model/snapshot.js';
import { count } from '../model/text.js';
import { GLYPHS, type Mark, stepMarks, verdict, worstFirst } from '../model/verdict.js';
import { paint } from '../commands/output.js';

const TONES: Readonly<Record<Mark, Tone>> = {
  pass: 'good',
  info: 'dim',
  warning: 'warning',
  error: 'error',
  unknown: 'dim',
};
const WIDEST_NAME = 24;
const WIDEST_LIST = 100;

function marked(mark: Mark, text: string): string {
  return paint(`${GLYPHS[mark]} ${text}`, TONES[mark]);
}

/** The message has only the first names of a long list, and a CI log should have each. */
function unnamedTools({ tools = [], message, severity }: Finding): string[] {
  if (severity === 'info' || tools.length <= 20 || tools.every((tool) => message.includes(tool))) return [];
  const rows = [''];
  for (const tool of tools) {
    const row = rows.pop() ?? '';
    rows.push(...(row.length + tool.length < WIDEST_LIST ? [`${row} ${tool}`] : [row, ` ${tool}`]));
  }
  return rows.map((row) => `   ${row}`);
}

function findingLines(finding: Finding): string[] {
  const { severity, rule, message, fix } = finding;
  return [
    `  ${marked(severity, `${severity} ${rule}`)}: ${message}`,
    ...unnamedTools(finding),
    `    ${paint(`→ ${fix}`, 'dim')}`,
  ];
}

function serverLines(server: Server, findings: readonly Finding[], width: number, origin: string): string[] {
  const steps = stepMarks(server, findings).map(({ mark, label }) => marked(mark, label));
  const name = paint(server.name, 'heading') + ' '.repeat(Math.max(0, width - stringWidth(server.name)));
  const { state, message } = server.probe;
  const why = state === 'skipped' && server.state !== 'off' && message ? ` Not probed: ${message}.` : '';
  return [
    `${name}  ${steps.join('  ')}${paint(origin, 'dim')}`,
    `  ${verdict(server, [])}${why}`,
    ...findings.flatMap(findingLines),
    '',
  ];
}

function nothingFound({ files, home, projects }: Snapshot): string[] {
  const places = [...new Map(files.map(({ file, found }) => [file, found]))];
  return [
    'No MCP servers were found. These are the files that would hold them:',
    ...places.map(([file, found]) => `  ${shortPath(file, home, projects[0])}${found ? '' : ' (not there)'}`),
    'To see mcptether at work, run: mcptether demo',
    '',
  ];
}

export function reportOf(snapshot: Snapshot): string[] {
  const { servers, findings, agents, projects, home } = snapshot;
  const byServer = groupBy(findings, ({ serverId }) => serverId);
  const width = Math.min(WIDEST_NAME, Math.max(0, ...servers.map(({ name }) => stringWidth(name))));
  const manyClients = new Set(servers.flatMap(({ client, sharedWith }) => [client, ...sharedWith])).size > 1;
  const originOf = ({ client, sharedWith, project }: Server): string => {
    const parts = [
      ...(manyClients ? [client, ...sharedWith] : []),
      ...(projects.length > 1 ? [shortPath(project, home)] : []),
    ];
    return parts.length > 0 ? `  (${parts.join(', ')})` : '';
  };
  const tally = (['error', 'warning'] as const).flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? marked(severity, count(amount, severity)) : [];
  });
  const general = byServer.get(null)?.flatMap(findingLines) ?? [];
  return [
    [
      paint('mcptether', 'heading'),
      projects.map((project) => shortPath(project, home)).join(', '),
      count(agents.length, 'agent'),
      count(servers.length, 'server'),
    ].join('  '),
    '',
    ...(general.length > 0 ? [...general, ''] : []),
    ...(servers.length === 0 ? nothingFound(snapshot) : []),
    ...worstFirst(snapshot).flatMap((server) =>
      serverLines(server, byServer.get(server.id) ?? [], width, originOf(server)),
    ),
    tally.join('  ') || marked('pass', 'no errors or warnings'),
  ];
}
