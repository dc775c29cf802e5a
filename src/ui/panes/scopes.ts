import type { Registration, Scope, Server } from '../../model/snapshot.js';
import { ENTRIES, SUPERVISORS, signed } from '../draw/glyphs.js';
import type { Content, Size } from '../draw/panel.js';
import { dim, firstFitting, joined, type Row, space, span, widest, widthOf } from '../draw/row.js';
import { hang, limited } from '../draw/wrap.js';
import { placeOf, type Scene } from '../scene.js';
import { type Column, serverTable } from './table.js';

/** From the widest reach to the narrowest, with each one's short title. */
const SCOPES: readonly (readonly [Scope, string])[] = [
  ['system', 'sys'],
  ['plugin', 'plug'],
  ['user', 'user'],
  ['project', 'proj'],
  ['local', 'local'],
  ['flag', 'flag'],
  ['managed', 'mgd'],
];

/** How an entry starts its server, or why it does not. */
function wordOf({ state, transport, supervisor }: Registration): string {
  if (state !== 'active' && state !== 'shadowed') return ENTRIES[state].word;
  return transport === 'http' || transport === 'sse' ? transport : SUPERVISORS[supervisor].entry;
}

type Wording = 'every' | 'first' | 'none';

/** Each entry keeps its own glyph, so an ignored one shows beside a real one of the same scope. */
function cellOf(server: Server, scope: Scope, wording: Wording): Row {
  const entries = server.registrations
    .filter((entry) => entry.scope === scope)
    .sort((a, b) => Number(a.state === 'ignored') - Number(b.state === 'ignored'))
    .slice(0, 3);
  if (entries.length === 0) return [dim('·')];
  const worded = (index: number): boolean => wording === 'every' || (wording === 'first' && index === 0);
  return joined(
    entries.map((entry, index) => [signed(ENTRIES[entry.state], worded(index) ? wordOf(entry) : '')]),
    space(1),
  );
}

/** The columns depend only on the list, so moving the cursor does not measure every server again. */
const measured = new WeakMap<readonly Server[], Column[][]>();

function formsOf(servers: readonly Server[]): Column[][] {
  const used = SCOPES.filter(([scope]) =>
    servers.some((server) => server.registrations.some((entry) => entry.scope === scope)),
  );
  const form = (wording: Wording, title: (scope: Scope, short: string) => string): Column[] =>
    used.map(([scope, short]) => ({
      title: title(scope, short),
      width: Math.max(
        title(scope, short).length,
        widest(servers, (server) => widthOf(cellOf(server, scope, wording))),
      ),
      cell: (server) => cellOf(server, scope, wording),
    }));
  return [
    form('every', (scope) => scope),
    form('first', (scope) => scope),
    form('none', (scope) => scope),
    form('none', (_, short) => short),
    form('none', (_, short) => short.slice(0, 2)),
  ];
}

function preview({ snapshot }: Scene, server: Server, { width, height }: Size): Row[] {
  const most = Math.max(1, Math.floor(height / server.registrations.length) - 1);
  return server.registrations.flatMap((entry) => {
    const sign = ENTRIES[entry.state];
    const place = dim(`  ${placeOf(snapshot, entry.file, entry.line)}`);
    return [
      ...hang([signed(sign, ''), space(1)], [span(`${entry.scope} `), span(sign.word, sign.style), place], width),
      ...limited(hang([space(2)], [span(entry.invocation)], width), most, width),
    ];
  });
}

function legendOf(servers: readonly Server[]): Row {
  const used = new Set(servers.flatMap(({ registrations }) => registrations.map(({ state }) => ENTRIES[state])));
  const signs = Object.values(ENTRIES).filter((sign) => used.has(sign));
  return joined(
    signs.map((sign) => [signed(sign, ''), dim(` ${sign.word}`)]),
    space(1),
  );
}

export function scopesPane(scene: Scene, room: Size): Content {
  const { servers } = scene.lineup;
  const forms = measured.get(servers) ?? formsOf(servers);
  measured.set(servers, forms);
  return serverTable(scene, room, {
    pane: 'scopes',
    steps: [1, 2],
    forms,
    preview: (server, size) => preview(scene, server, size),
    legend: firstFitting([legendOf(servers), legendOf(scene.selected ? [scene.selected] : [])], room.width - 4),
  });
}
