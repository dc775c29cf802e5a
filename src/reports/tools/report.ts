// The report of `mcptether tools`, as text and as JSON.
import { CLIENT_TITLES } from '../../model/client.js';
import { shortPath } from '../../model/paths.js';
import { count } from '../../model/text.js';
import { calendarDay, timeOfDay } from '../../model/time.js';
import { reachesModel, type ReportedServer, summariseUsage, type ToolUsage } from '../../model/tool-usage.js';
import type { Paint } from '../colour.js';
import { BY_TOKENS, costSentence, sortTools, TOOL_COLUMNS, tokenText, UNKNOWN, callsSentence } from './columns.js';

/** A longer name pushes its own row to the right, and not every row. */
const MAX_COLUMN_WIDTH = 48;
const MAX_NAMED_PROJECTS = 3;

function localTime(at: string): string {
  const time = Date.parse(at);
  return `${calendarDay(time)} ${timeOfDay(time)}`;
}

export function toolsJson(servers: readonly ReportedServer[], since: number): string {
  const report = {
    version: 1,
    since: new Date(since).toISOString(),
    servers: servers.map(({ usage, ...server }) => ({
      ...server,
      listed: usage.listed,
      sources: usage.sources,
      countedSince: usage.countedSince ?? null,
      partial: usage.partial === true,
      ...summariseUsage(usage),
    })),
    tools: servers.flatMap(({ name: server, client, projects, usage }) =>
      usage.tools.map(({ name, ...measures }) => ({ server, name, client, projects, ...measures })),
    ),
  };
  return JSON.stringify(report, null, 2);
}

function table(tools: readonly ToolUsage[], paint: Paint): string[] {
  if (tools.length === 0) return [];
  const sorted = sortTools(tools, BY_TOKENS);
  const rows = [
    TOOL_COLUMNS.map(({ title }) => title),
    ...sorted.map((tool) => TOOL_COLUMNS.map(({ text }) => text(tool, localTime))),
  ];
  const widths = TOOL_COLUMNS.map((_, at) =>
    Math.min(
      MAX_COLUMN_WIDTH,
      rows.reduce((width, row) => Math.max(width, row[at]?.length ?? 0), 0),
    ),
  );
  return rows.map((row, index) => {
    const cells = row.map((cell, at) => (at === 0 ? cell.padEnd(widths[at] ?? 0) : cell.padStart(widths[at] ?? 0)));
    const tool = sorted[index - 1];
    return paint(`  ${cells.join('  ')}`, tool && reachesModel(tool) ? 'plain' : 'dim');
  });
}

function serverLines(server: ReportedServer, home: string, paint: Paint): string[] {
  const { name, client, projects, registered, whyUnlisted, usage } = server;
  const places =
    projects.length > MAX_NAMED_PROJECTS
      ? count(projects.length, 'project')
      : projects.map((path) => shortPath(path, home)).join(', ');
  const about = [CLIENT_TITLES[client], places, ...(registered ? [] : ['in no config now'])].join(' · ');
  return [
    `${paint(name, 'heading')}  ${paint(about, 'dim')}`,
    `  ${usage.listed ? costSentence(usage) : `Its tools are not listed${whyUnlisted ? `: ${whyUnlisted.replace(/\.$/, '')}` : ''}.`}`,
    `  ${callsSentence(usage, localTime)}`,
    ...table(usage.tools, paint),
    '',
  ];
}

function advice(servers: readonly ReportedServer[]): string[] {
  const summaries = servers.filter(({ registered }) => registered).map(({ usage }) => summariseUsage(usage));
  const unused = summaries.reduce((sum, { unusedTools }) => sum + (unusedTools ?? 0), 0);
  const tokens = summaries.reduce((sum, { estimatedUnusedTokens }) => sum + (estimatedUnusedTokens ?? 0), 0);
  const cost = tokens > 0 ? ` (${tokenText(tokens)} tokens)` : '';
  return [
    ...(unused > 0
      ? [`${count(unused, 'tool')} unused${cost}. mcptether tools --used prints a whitelist of the rest.`]
      : []),
    ...(servers.some(({ usage }) => usage.sources.length === 0 || usage.partial)
      ? ['A wrapper counts every call from the next session on: see mcptether fix --wrap.']
      : []),
  ];
}

export function toolsText(servers: readonly ReportedServer[], home: string, paint: Paint): string[] {
  return [
    ...servers.flatMap((server) => serverLines(server, home, paint)),
    ...advice(servers),
    paint(`~ marks an estimate, at 4 bytes a token. ${UNKNOWN} is unknown.`, 'dim'),
  ];
}
