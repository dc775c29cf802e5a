// The table that the three server panes share: one selection, one order, and only the rows in view.
import { basename } from 'node:path';
import { CLIENT_TITLES } from '../../model/client.js';
import { RULES, type Step } from '../../model/rules.js';
import type { Server } from '../../model/snapshot.js';
import { clamp } from '../draw/figures.js';
import { MARKS, signed } from '../draw/glyphs.js';
import { type Content, type Size, scrollOf } from '../draw/panel.js';
import { cellsOf, clip, dim, fit, joined, type Row, restyled, space, span, widest } from '../draw/row.js';
import { limited } from '../draw/wrap.js';
import type { Listing } from '../lineup.js';
import type { PaneName, Scene } from '../scene.js';

export type Column = {
  readonly title: string;
  readonly width: number;
  /** How far it may grow into room that is left over. */
  readonly most?: number;
  readonly align?: 'right';
  readonly cell: (server: Server, width: number) => Row;
};

type Table = {
  readonly pane: PaneName;
  /** The steps whose findings put a mark beside a name here. */
  readonly steps: readonly Step[];
  /** From the fullest to the barest. The first that fits is used. */
  readonly forms: readonly (readonly Column[])[];
  /** More about the selected server, for the room below a short table. */
  readonly preview: (server: Server, room: Size) => Row[];
  readonly legend?: Row;
};

/** A name is cut to this, or less in a narrow pane, before a column is given up for it. */
const FAIR_NAME = 16;

const needed = (columns: readonly Column[], gap: number): number =>
  columns.reduce((sum, { width }) => sum + width + gap, 0);

function nameColumns({ lineup, selected, snapshot }: Scene, steps: readonly Step[], room: number): Column[] {
  const longest = widest(lineup.servers, ({ name }) => cellsOf(name));
  const name: Column = {
    title: '  server',
    width: clamp(longest, 6, clamp(Math.floor(room / 4), 10, FAIR_NAME)) + 2,
    most: clamp(longest, 6, 40) + 2,
    cell: (server) => {
      const worst = lineup.findingsOf(server).find(({ rule }) => steps.includes(RULES[rule].step));
      const mark = worst && worst.severity !== 'info' ? signed(MARKS[worst.severity], '') : space(1);
      return [mark, span(` ${server.name}`, server === selected ? 'strong' : server.state === 'off' ? 'dim' : 'plain')];
    },
  };
  if (!lineup.severalProjects) return [name];
  const folder = ({ project }: Server): string => (project === snapshot.home ? '~' : basename(project));
  const most = clamp(
    widest(lineup.servers, (server) => cellsOf(folder(server))),
    2,
    20,
  );
  return [
    name,
    { title: 'in', width: Math.min(most, room < 50 ? 4 : 7), most, cell: (server) => [dim(folder(server))] },
  ];
}

function chooseColumns(scene: Scene, { steps, forms }: Table, room: number): { columns: Column[]; gap: number } {
  const names = nameColumns(scene, steps, room);
  // Columns crowd together only in a narrow pane. A wide one does without a column instead.
  const tight = room < 50 ? 1 : 2;
  const form = forms.find((columns) => needed([...names, ...columns], tight) - tight <= room) ?? forms.at(-1) ?? [];
  const chosen = [...names, ...form];
  const gap = needed(chosen, 2) - 2 <= room ? 2 : 1;
  let spare = Math.max(0, room - needed(chosen, gap) + gap);
  const columns = chosen.map((column) => {
    const extra = clamp((column.most ?? 0) - column.width, 0, spare);
    spare -= extra;
    return { ...column, width: column.width + extra };
  });
  return { columns, gap };
}

export function serverTable(scene: Scene, room: Size, table: Table): Content {
  const { lineup, selected, view, talk } = scene;
  const { listings } = lineup;
  const width = room.width - 2;
  const { columns, gap } = chooseColumns(scene, table, width);
  const line = (cell: (column: Column) => Row): Row =>
    clip(
      joined(
        columns.map((column) => fit(cell(column), column.width, column.align)),
        space(gap),
      ),
      width,
    );

  const page = room.height > 2 ? room.height - 1 : room.height;
  const at = listings.findIndex((listing) => listing.kind === 'server' && listing.server === selected);
  // The first server of a client brings its heading into view.
  const first = listings[at - 1]?.kind === 'client' && page > 1 ? at - 1 : at;
  const scroll = scrollOf(clamp(view.tableTop, at - page + 1, first), listings.length, page);

  // A client whose heading has scrolled away is named above the names instead.
  const topmost = listings[scroll.top];
  const client = listings[0]?.kind === 'client' && topmost?.kind === 'server' ? topmost.server.client : undefined;
  const titleOf = (column: Column): Row => [
    client && column === columns[0] ? span(CLIENT_TITLES[client], 'accent') : dim(column.title),
  ];
  const titles = page < room.height ? [[space(1), ...line(titleOf)]] : [];

  const draw = (listing: Listing): Row => {
    if (listing.kind === 'client') return [space(1), span(CLIENT_TITLES[listing.client], 'accent')];
    const cells = line((column) => column.cell(listing.server, column.width));
    if (listing.server !== selected) return [space(1), ...cells];
    const row = fit([span('▸', 'key'), ...cells], room.width);
    return view.pane === table.pane && !talk.sheet ? restyled(row, 'selected') : row;
  };
  const rows = [...titles, ...listings.slice(scroll.top, scroll.top + page).map(draw)];

  const gapAbove = room.height - rows.length > 7 ? [[]] : [];
  const spare = room.height - rows.length - gapAbove.length - 1;
  const preview =
    selected && spare >= 2 ? limited(table.preview(selected, { width, height: spare }), spare, width) : [];
  if (selected && preview.length > 0) {
    const name = clip([span(selected.name)], width - 4);
    const rule = dim('─'.repeat(Math.max(0, width - 4 - cellsOf(name[0]?.text ?? ''))));
    rows.push(...gapAbove, [dim(' ── '), ...name, space(1), rule], ...preview.map((row) => [space(1), ...row]));
  }
  const position =
    selected && scroll.last > 0 ? `${lineup.servers.indexOf(selected) + 1}/${lineup.servers.length}` : '';
  return { rows, scroll, caption: position ? [dim(position)] : table.legend };
}
