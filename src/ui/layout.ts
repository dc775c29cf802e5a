// Shares the terminal out between the header, the panes or a page, the diagnosis and the footer.
import { diagnosis, generalFindings } from './diagnosis.js';
import { clamp } from './draw/figures.js';
import { type Content, inside, panel, type Scroll, type Size, scrollOf } from './draw/panel.js';
import { dim, firstFitting, joined, type Row, space, span } from './draw/row.js';
import { footer, notices } from './footer.js';
import type { Band } from './draw/frame.js';
import { header } from './header.js';
import { pageOf } from './pages/page.js';
import { sheetOf } from './pages/sheet.js';
import { logPane } from './panes/log.js';
import { scopesPane } from './panes/scopes.js';
import { supervisionPane } from './panes/supervision.js';
import { toolsPane } from './panes/tools.js';
import { PANE_NAMES, type PaneName, type Scene } from './scene.js';

export type Layout = {
  readonly bands: readonly Band<Row>[];
  /** Of whatever has the focus. */
  readonly scroll: Scroll;
  readonly tableTop?: number;
};

type Pane = { readonly titles: readonly [string, string]; readonly draw: (scene: Scene, room: Size) => Content };

const PANES: Readonly<Record<PaneName, Pane>> = {
  scopes: { titles: ['Scopes', 'Scopes'], draw: scopesPane },
  supervision: { titles: ['Supervision', 'Procs'], draw: supervisionPane },
  tools: { titles: ['Tools', 'Tools'], draw: toolsPane },
  log: { titles: ['Transport log', 'Log'], draw: logPane },
};

const NOTHING: Layout = { bands: [], scroll: scrollOf(0, 0, 0) };
/** A border, column titles and three servers. */
const LEAST_PANE = 6;
const LEAST_GRID_WIDTH = 76;

const hasBorder = ({ width, height }: Size): boolean => width >= 44 && height >= 8;

function titleOf(name: PaneName, focused: boolean, length = 0): Row {
  const number = PANE_NAMES.indexOf(name) + 1;
  const title = PANES[name].titles[length];
  if (focused) return [span(`${number} ${title ?? PANES[name].titles[1]}`, 'heading')];
  return title ? [dim(`${number} `), span(title)] : [dim(String(number))];
}

function tabbed(scene: Scene, size: Size): Layout {
  const { pane } = scene.view;
  const bordered = hasBorder(size);
  const content = PANES[pane].draw(scene, inside(size, bordered));
  // Brackets, so that the open tab shows without colour.
  const tab = (name: PaneName, length: number): Row =>
    name === pane
      ? [span('[', 'heading'), ...titleOf(name, true, length), span(']', 'heading')]
      : titleOf(name, false, length);
  const tabs = [0, 1, 2].map((length) =>
    joined(
      PANE_NAMES.map((name) => tab(name, length)),
      space(length ? 1 : 2),
    ),
  );
  const title = firstFitting(tabs, inside(size, bordered).width - 4);
  return {
    bands: [panel(title, content, size, { focused: true, bordered })],
    scroll: content.scroll,
    tableTop: pane === 'log' ? undefined : content.scroll.top,
  };
}

function tiled(scene: Scene, size: Size, tiles: readonly (readonly PaneName[])[]): Layout {
  const share = Math.floor(size.height / tiles.length);
  // The right-hand panes have more to say.
  const left = Math.floor(size.width * 0.45);
  const scrolls = new Map<PaneName, Scroll>();
  const bands = tiles.map((names, band) =>
    names.flatMap((name, column) => {
      const width = names.length === 1 ? size.width : column === 0 ? left : size.width - left;
      const height = band === tiles.length - 1 ? size.height - share * band : share;
      const focused = name === scene.view.pane && !scene.talk.sheet;
      const content = PANES[name].draw(scene, inside({ width, height }, true));
      scrolls.set(name, content.scroll);
      return panel(titleOf(name, focused), content, { width, height }, { focused, bordered: true });
    }),
  );
  return { bands, scroll: scrolls.get(scene.view.pane) ?? NOTHING.scroll, tableTop: scrolls.get('scopes')?.top };
}

function panes(scene: Scene, size: Size): Layout {
  if (size.height < 1) return NOTHING;
  if (scene.view.zoomed) return tabbed(scene, size);
  if (size.width >= LEAST_GRID_WIDTH && size.height >= 2 * LEAST_PANE) {
    return tiled(scene, size, [PANE_NAMES.slice(0, 2), PANE_NAMES.slice(2)]);
  }
  const tall = size.width >= 36 && size.height >= 4 * (LEAST_PANE + 1);
  return tall
    ? tiled(
        scene,
        size,
        PANE_NAMES.map((name) => [name]),
      )
    : tabbed(scene, size);
}

const wide = (width: number, lines: readonly Row[]): Band<Row> => [{ width, lines }];

/** It follows the terminal and not the text, so that the panes stay put as the cursor moves. */
function diagnosisHeight({ width, height }: Size): number {
  if (height < 22) return height < 13 ? 3 : 4;
  if (width < LEAST_GRID_WIDTH) return height < 37 ? 5 : 7;
  return width < 140 ? 5 : 4;
}

/** The panes, between the findings that have no server and the diagnosis of the selected one. */
function overview(scene: Scene, { width, height }: Size, rows: number): Layout {
  const above = generalFindings(scene, width, height < 6 ? 0 : rows < 20 ? 1 : rows < 30 ? 2 : 3);
  // A notice takes its lines from the diagnosis first, and only then from the panes.
  const noticeLines = rows - 2 - height;
  const wanted = Math.max(3, diagnosisHeight({ width, height: rows }) - noticeLines);
  const below = diagnosis(scene, { width, height: clamp(height - above.length - 4, 0, scene.talk.sheet ? 1 : wanted) });
  const middle = panes(scene, { width, height: height - above.length - below.length });
  return { ...middle, bands: [wide(width, above), ...middle.bands, wide(width, below)] };
}

function behindSheet(scene: Scene, size: Size, rows: number): Layout {
  if (size.height < 1) return NOTHING;
  const bordered = hasBorder(size);
  const page = pageOf(scene, inside(size, bordered));
  if (!page) return overview(scene, size, rows);
  const band = panel(page.title, page, size, { focused: !scene.talk.sheet, bordered });
  return { bands: [band], scroll: page.scroll };
}

/** A short report or question sits below the panes, and a long one takes their place. */
function body(scene: Scene, size: Size, rows: number): Layout {
  const { sheet } = scene.talk;
  if (!sheet || size.height < 1) return behindSheet(scene, size, rows);
  const bordered = hasBorder(size);
  const room = inside(size, bordered);
  const content = sheetOf(sheet, room);
  const spare = room.height - content.rows.length >= 8 ? room.height - content.rows.length : 0;
  const band = panel(content.title, content, { ...size, height: size.height - spare }, { focused: true, bordered });
  const behind = behindSheet(scene, { ...size, height: spare }, rows);
  return { bands: [...behind.bands, band], scroll: content.scroll };
}

/** Fills the size exactly, however small it is. */
export function layOut(scene: Scene, { width, height }: Size): Layout {
  const said = notices(scene, { width, height: Math.max(0, height - (scene.talk.sheet ? 8 : 2)) });
  const room = { width, height: height - said.length - (height > 1 ? 2 : 1) };
  const middle = body(scene, room, height);
  const keys = height > 1 ? [footer(scene, width, middle.scroll)] : [];
  return { ...middle, bands: [wide(width, [header(scene, width)]), ...middle.bands, wide(width, [...said, ...keys])] };
}
