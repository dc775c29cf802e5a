import type { Server, Tools } from '../../model/snapshot.js';
import { age, ago, bar } from '../draw/figures.js';
import { CHECKING, MARKS, signed } from '../draw/glyphs.js';
import type { Content, Size } from '../draw/panel.js';
import { dim, firstFitting, joined, type Row, span, widest } from '../draw/row.js';
import { toolNames } from '../pages/tool-names.js';
import type { Scene } from '../scene.js';
import { type Column, serverTable } from './table.js';

const reaching = ({ offered, hidden }: Tools): number => Math.max(0, offered.length - hidden.length);
const ratioOf = ({ tools }: Server): string => (tools ? `${reaching(tools)}/${tools.offered.length}` : '?');
const amountOf = ({ hidden }: Tools, kind: string): number => hidden.filter((tool) => tool.kind === kind).length;

/** What is the matter with the list, worst first. */
function troubles({ tools, probe }: Server, width: number): Row[] {
  const failed = probe.state === 'failed' ? [[signed(MARKS.error, width < 14 ? 'failed' : 'check failed')]] : [];
  const login = probe.state === 'needs-login' ? [[span(width < 11 ? 'login' : 'needs login', 'accent')]] : [];
  if (!tools) return [...failed, ...login];
  const amounts = [
    [amountOf(tools, 'whitelist'), 'stripped', 'error'],
    [tools.lost.length, 'lost', 'warning'],
    [amountOf(tools, 'invalid'), 'invalid', 'warning'],
    [amountOf(tools, 'filter') + amountOf(tools, 'excluded'), 'hidden', 'plain'],
  ] as const;
  return [
    ...failed,
    ...login,
    ...amounts.flatMap(([amount, word, style]) => (amount ? [[span(`${amount} ${word}`, style)]] : [])),
  ];
}

function noteOf(server: Server, now: number, width: number): Row {
  const { tools, probe } = server;
  if (probe.state === 'running') return [signed(CHECKING)];
  const parts = troubles(server, width);
  if (!tools)
    return parts[0] ?? [dim(probe.needsConsent ? 'not probed' : probe.state === 'pending' ? 'not yet' : 'not listed')];
  const sources = [`${tools.source}, ${ago(tools.at, now)}`, `${tools.source} ${age(tools.at, now)}`];
  const lines = [...sources.map((source) => [...parts, [dim(source)]]), parts, parts.slice(0, 1)];
  return firstFitting(
    lines.filter((line) => line.length > 0).map((line) => joined(line, dim(' · '))),
    width,
  );
}

function barOf({ tools }: Server, width: number): Row {
  if (!tools) return bar(0, 0, width, 'good');
  const doubtful = tools.lost.length > 0 || amountOf(tools, 'invalid') > 0;
  const style = amountOf(tools, 'whitelist') > 0 ? 'error' : doubtful ? 'warning' : 'good';
  return bar(reaching(tools), tools.offered.length, width, style);
}

function consentLine({ lineup, bindings }: Scene, width: number): Row[] {
  const waiting = lineup.servers.filter(({ probe }) => probe.needsConsent).length;
  if (waiting === 0) return [];
  const canAllow = bindings.some(({ command }) => command === 'allowProbes');
  const wordings = [
    [`${waiting} not probed: a second instance could end the agent's.`, ' p allows it, P for all'],
    [`${waiting} not probed while in use.`, ' p allows, P for all'],
    ['Not probed: in use.', ' p/P allows'],
  ] as const;
  const lines = wordings.map(([reason, keys]) => [span(` ${reason}`), span(canAllow ? keys : '', 'accent')]);
  return [firstFitting(lines, width)];
}

export function toolsPane(scene: Scene, room: Size): Content {
  const ratio: Column = {
    title: 'tools',
    width: Math.max(
      5,
      widest(scene.lineup.servers, (server) => ratioOf(server).length),
    ),
    align: 'right',
    cell: (server) => [span(ratioOf(server), server.tools ? 'plain' : 'dim')],
  };
  const gauge = (width: number): Column => ({ title: '', width, cell: barOf });
  const note = (width: number): Column => ({
    title: 'listed',
    width,
    most: Infinity,
    cell: (server, cells) => noteOf(server, scene.now, cells),
  });
  const consent = room.height > 2 ? consentLine(scene, room.width) : [];
  const height = room.height - consent.length;
  const table = serverTable(
    scene,
    { ...room, height },
    {
      pane: 'tools',
      steps: [3],
      forms: [
        [ratio, gauge(20), note(34)],
        [ratio, gauge(10), note(14)],
        [ratio, gauge(5), note(14)],
        [ratio, note(8)],
        [ratio],
      ],
      preview: (server, size) => toolNames(scene, server, size),
    },
  );
  return { ...table, rows: [...Array.from({ length: height }, (_, row) => table.rows[row] ?? []), ...consent] };
}
