// The scrollable pages that take the place of the panes.
import { MINUTE } from '../draw/figures.js';
import { type Content, type Size, scrollOf } from '../draw/panel.js';
import { dim, type Row, space, span } from '../draw/row.js';
import { whose } from '../diagnosis.js';
import type { Lineup } from '../lineup.js';
import type { Scene } from '../scene.js';
import { details } from './details.js';
import { allFindings } from './findings.js';
import { help } from './help.js';
import { welcome } from './welcome.js';

export type Page = Content & { readonly title: Row };

export function windowOn(lines: readonly Row[], top: number, height: number): Content {
  const scroll = scrollOf(top, lines.length, height);
  const rows = lines.slice(scroll.top, scroll.top + height).map((row) => [space(1), ...row]);
  const position = `${scroll.top + 1}-${scroll.top + rows.length} of ${lines.length}`;
  return { rows, scroll, caption: scroll.last > 0 ? [dim(position)] : undefined };
}

/** A page may list ten thousand tools, so scrolling it must not set it again. A new snapshot brings a new lineup. */
const lastSet = new WeakMap<Lineup, { readonly key: string; readonly lines: readonly Row[] }>();

export function pageOf(scene: Scene, room: Size): Page | undefined {
  const { view, selected, lineup, snapshot, now } = scene;
  const width = Math.max(2, room.width - 2);
  const page = (title: string, aside: string, set: () => Row[]): Page => {
    const key = [view.page, selected?.id, width, Math.floor(now / MINUTE)].join();
    const earlier = lastSet.get(lineup);
    const lines = earlier?.key === key ? earlier.lines : set();
    lastSet.set(lineup, { key, lines });
    return {
      title: [span(title, 'heading'), dim(aside && `  ${aside}`)],
      ...windowOn(lines, view.pageTop, room.height),
    };
  };
  if (view.page === 'help') return page('Help', '', () => help(scene.bindings, width));
  if (view.page === 'findings') return page('Findings', '', () => allFindings(scene, width));
  if (view.page === 'details' && selected)
    return page(selected.name, whose(scene, selected), () => details(scene, selected, width));
  return snapshot.servers.length === 0 ? page('No MCP servers found', '', () => welcome(scene, width)) : undefined;
}
