// How keys change where the user is looking.
import { TOOL_COLUMNS } from '../../reports/tools/columns.js';
import type { KeyCommand, Movement } from '../keys.js';
import { clamp, type Dimensions } from '../sizing/measure.js';
import { fourPanes, shownGrid } from '../sizing/regions.js';
import type { Scroll } from '../sizing/window.js';
import { focusedTab, selectedServer } from './selectors.js';
import { scrollToServer, serversIn } from './server-list.js';
import { PANE_NAMES, type PageName, type State, TAB_NAMES, type TabName, type View, type Viewports } from './state.js';

export const MAX_FILTER_LENGTH = 80;

/** Stands in for an area that an earlier key of the same burst has opened, and Ink has not laid out yet. */
export const INITIAL_SCROLL: Scroll = { top: 0, maxTop: Infinity, page: 10 };

export const MOVES: Readonly<Record<Movement, (page: number) => number>> = {
  down: () => 1,
  up: () => -1,
  'page-down': (page) => page,
  'page-up': (page) => -page,
  top: () => -Number.MAX_SAFE_INTEGER,
  bottom: () => Number.MAX_SAFE_INTEGER,
};

export function isMovement(command: KeyCommand): command is Movement {
  return command in MOVES;
}

/** The result may lie past the end, which moves as lines that wrap come into view. The component clamps it. */
export function scrolled(top: number, movement: Movement, { maxTop, page }: Scroll = INITIAL_SCROLL): number {
  return maxTop === 0 ? 0 : Math.max(0, Math.min(top, maxTop) + MOVES[movement](page));
}

export function withFilter(view: View, filter: string): View {
  return { ...view, filter: filter.slice(0, MAX_FILTER_LENGTH), pausedLog: undefined };
}

function togglePage(view: View, page: PageName): View {
  return { ...view, page: view.page === page ? undefined : page, pageTop: 0 };
}

/** `terminal` decides whether the grid or the tabs show, and so what some keys mean. */
export function navigate(
  state: State,
  command: KeyCommand,
  key: string,
  terminal: Dimensions,
  viewports: Viewports,
): View {
  const { view, list, snapshot } = state;
  const inGrid = shownGrid(state, terminal) !== undefined;
  const tab = focusedTab(state, inGrid);
  const { page } = viewports.get('table') ?? INITIAL_SCROLL;

  const select = (by: number): View => {
    const rows = tab === 'overview' ? list.flatRows : list.groupedRows;
    const servers = serversIn(rows);
    const server = servers[clamp(servers.findIndex(({ id }) => id === view.selectedId) + by, 0, servers.length - 1)];
    if (!server) return view;
    const { top } = scrollToServer(rows, view.selectedId, view.tableTop, page);
    return { ...view, selectedId: server.id, tableTop: scrollToServer(rows, server.id, top, page).top, pageTop: 0 };
  };

  /** A layout that the terminal would get anyway is not kept as a choice, so that it goes on following the size. */
  const show = (layout: 'grid' | 'tabs', shown: TabName): View => {
    const { grid, showsAll } = fourPanes(state, terminal);
    const usual = !grid || showsAll === (layout === 'grid');
    const pane = shown === 'overview' ? view.pane : shown;
    const open = grid && layout === 'grid' ? 'overview' : shown;
    return { ...view, page: undefined, pane, tab: open, layout: usual ? undefined : layout };
  };

  if (isMovement(command)) {
    if (view.page || snapshot.servers.length === 0)
      return { ...view, pageTop: scrolled(view.pageTop, command, viewports.get('page')) };
    if (tab !== 'log') return select(MOVES[command](page));
    const top = scrolled(view.pausedLog?.top ?? 0, command, viewports.get('log'));
    return { ...view, pausedLog: top > 0 ? { top, events: view.pausedLog?.events ?? snapshot.events } : undefined };
  }
  switch (command) {
    case 'next':
    case 'previous': {
      const by = command === 'next' ? 1 : -1;
      if (view.page) return view.page === 'details' ? select(by) : view;
      const tabs: readonly TabName[] = inGrid ? PANE_NAMES : TAB_NAMES;
      return show(inGrid ? 'grid' : 'tabs', tabs.at((tabs.indexOf(tab) + by) % tabs.length) ?? tab);
    }
    case 'pane': {
      const chosen = TAB_NAMES[Number(key)] ?? tab;
      return show(inGrid && chosen !== 'overview' ? 'grid' : 'tabs', chosen);
    }
    case 'overview':
      return tab === 'overview' ? show('grid', view.pane) : show('tabs', 'overview');
    case 'zoom':
      return show(inGrid ? 'tabs' : 'grid', tab);
    case 'routine':
      return { ...view, showRoutine: !view.showRoutine, pausedLog: undefined };
    case 'sort': {
      const column = (view.toolOrder.column + (key === '<' ? -1 : 1) + TOOL_COLUMNS.length) % TOOL_COLUMNS.length;
      return { ...view, toolOrder: { column, isReversed: false } };
    }
    case 'reverse':
      return { ...view, toolOrder: { ...view.toolOrder, isReversed: !view.toolOrder.isReversed } };
    case 'details':
      return selectedServer(state) ? togglePage(view, 'details') : view;
    case 'findings':
    case 'help':
      return togglePage(view, command);
    case 'filter':
      return { ...view, typing: true };
    case 'keep':
      return { ...view, typing: false };
    case 'erase':
      return withFilter(view, Array.from(view.filter).slice(0, -1).join(''));
    case 'erase-all':
      return withFilter(view, '');
    case 'client': {
      const next = list.clients[view.client ? list.clients.indexOf(view.client) + 1 : 0];
      return { ...view, pausedLog: undefined, client: list.clients.length > 1 ? next : undefined };
    }
    case 'back':
      // Esc takes off one layer at a time.
      if (view.page) return togglePage(view, view.page);
      if (view.typing || view.filter) return { ...withFilter(view, ''), typing: false };
      if (view.layout) return { ...view, layout: undefined, tab: 'overview' };
      return view.client ? { ...view, client: undefined } : { ...view, tab: 'overview' };
    default:
      return view;
  }
}
