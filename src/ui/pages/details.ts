// Everything known about one server.  The lists that can be long come last.
import type { Server } from '../../model/snapshot.js';
import { count } from '../../model/text.js';
import { verdict } from '../../model/verdict.js';
import { stepLine } from '../diagnosis.js';
import { ago } from '../draw/figures.js';
import { MARKS, signed } from '../draw/glyphs.js';
import { dim, fit, type Row, space, span, widthOf } from '../draw/row.js';
import { hang, paragraph, wrap } from '../draw/wrap.js';
import { eventMark, eventText, stamp } from '../panes/log.js';
import { placeOf, type Scene } from '../scene.js';
import { apart, findingRows } from './findings.js';
import { processes } from './processes.js';
import { registrations } from './registrations.js';
import { nameGrid, probeRows, SOURCES, toolNames } from './tool-names.js';

function subagents({ snapshot }: Scene, { tools }: Server, width: number): Row[] {
  return (tools?.subagents ?? []).flatMap(({ name, file, tools: given, deadPatterns }) => [
    ...wrap(
      [span(name, 'strong'), span(` gets ${count(given.length, 'tool')}`), dim(`  ${placeOf(snapshot, file)}`)],
      width,
    ),
    ...deadPatterns.flatMap((pattern) =>
      hang([space(2)], [signed(MARKS.warning, `${pattern} matches nothing`)], width),
    ),
    ...nameGrid(given, width),
  ]);
}

function events({ snapshot, now }: Scene, server: Server, width: number): Row[] {
  return snapshot.events
    .filter(({ serverId }) => serverId === server.id)
    .reverse()
    .flatMap((event) => {
      const lead = [...fit([dim(stamp(event.at, now, true))], 9), ...eventMark(event)];
      return hang(lead, [...eventText(event), dim(`  ${event.source}, ${ago(event.at, now)}`)], width);
    });
}

export function details(scene: Scene, server: Server, width: number): Row[] {
  const { snapshot, lineup, now } = scene;
  const { tools, probe, instances } = server;
  const findings = lineup.findingsOf(server);
  const section = (title: string, source: string, rows: readonly Row[]): Row[] => {
    const heading = [span(title, 'heading'), dim(source && `  ${source}`)];
    const rule = dim(widthOf(heading) < width ? ` ${'─'.repeat(width - widthOf(heading) - 1)}` : '');
    return rows.length > 0 ? [...wrap([...heading, rule], width), ...rows] : [];
  };
  const stderr = (lines: readonly string[]): Row[] =>
    lines.flatMap((line) => paragraph(line, 'plain', width, [dim('│ ')]));
  const calm = findings.every(({ severity }) => severity === 'info');
  const listed = tools ? `${tools.offered.length} offered by ${SOURCES[tools.source]}, ${ago(tools.at, now)}` : '';
  const whitelist = tools?.whitelist
    ? hang([dim('whitelist ')], [span(placeOf(snapshot, tools.whitelist))], width)
    : [];

  return apart([
    [stepLine(server, findings, width), ...(calm ? paragraph(verdict(server, findings), 'plain', width) : [])],
    section('Findings', '', apart(findings.map((finding) => findingRows(scene, finding, width)))),
    section(
      'Registrations',
      server.registrations.length > 1 ? 'in order of precedence' : '',
      registrations(scene, server, width),
    ),
    section('Processes', 'from the process table', processes(scene, server, width, 'full')),
    section('Last check', '', probeRows(probe, now, width)),
    ...instances.map((instance) => section('Stderr', `of live instance ${instance.pid}`, stderr(instance.stderr))),
    section('Stderr', `of a fresh copy${probe.at ? `, ${ago(probe.at, now)}` : ''}`, stderr(probe.stderr)),

    section('Tools', listed, tools ? [...whitelist, ...toolNames(scene, server, { width, height: Infinity })] : []),
    section('Subagents', '', subagents(scene, server, width)),
    section('Events', 'newest first', events(scene, server, width)),
  ]);
}
