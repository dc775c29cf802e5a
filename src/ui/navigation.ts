// How keys change where the user is looking. Pure: a view in, a view out.
import { clamp } from './draw/figures.js';
import type { Scroll } from './draw/panel.js';
import type { Command, Movement } from './keys.js';
import { PANE_NAMES, type PageName, type Scene, type View } from './scene.js';

export const FIRST_VIEW: View = {
  pane: 'scopes',
  zoomed: false,
  tableTop: 0,
  logTop: 0,
  filter: '',
  typing: false,
  pageTop: 0,
};

const MOVES: Readonly<Record<Movement, (page: number) => number>> = {
  down: () => 1,
  up: () => -1,
  'page-down': (page) => page,
  'page-up': (page) => -page,
  top: () => -Infinity,
  bottom: () => Infinity,
};

export function isMovement(command: Command): command is Movement {
  return command in MOVES;
}

export function scrolled(movement: Movement, { top, last, page }: Scroll): number {
  return clamp(top + MOVES[movement](page), 0, last);
}

function selecting({ view, lineup, selected }: Scene, by: number): View {
  const at = selected ? lineup.servers.indexOf(selected) : 0;
  const server = lineup.servers[clamp(at + by, 0, lineup.servers.length - 1)];
  return server ? { ...view, selectedId: server.id, pageTop: 0 } : view;
}

function moved(scene: Scene, movement: Movement, scroll: Scroll): View {
  const { view } = scene;
  if (view.page || scene.snapshot.servers.length === 0) return { ...view, pageTop: scrolled(movement, scroll) };
  if (view.pane === 'log') return { ...view, logTop: scrolled(movement, scroll) };
  return selecting(scene, MOVES[movement](scroll.page));
}

function sideways(scene: Scene, by: number): View {
  const { view } = scene;
  if (view.page) return view.page === 'details' ? selecting(scene, by) : view;
  return { ...view, pane: PANE_NAMES.at((PANE_NAMES.indexOf(view.pane) + by) % PANE_NAMES.length) ?? view.pane };
}

function toggled(view: View, page: PageName): View {
  return { ...view, page: view.page === page ? undefined : page, pageTop: 0 };
}

export function filtered(view: View, filter: string): View {
  return { ...view, filter, logTop: 0 };
}

/** Esc takes off one layer at a time. */
function back(view: View): View {
  if (view.page) return toggled(view, view.page);
  if (view.typing || view.filter) return { ...filtered(view, ''), typing: false };
  return view.zoomed ? { ...view, zoomed: false } : { ...view, client: undefined };
}

/** `scroll` is that of whatever has the focus. */
export function navigate(scene: Scene, command: Command, key: string, scroll: Scroll): View {
  const { view, lineup } = scene;
  if (isMovement(command)) return moved(scene, command, scroll);
  switch (command) {
    case 'next':
    case 'previous':
      return sideways(scene, command === 'next' ? 1 : -1);
    case 'pane':
      return { ...view, page: undefined, pane: PANE_NAMES[Number(key) - 1] ?? view.pane };
    case 'details':
      return scene.selected ? toggled(view, 'details') : view;
    case 'findings':
    case 'help':
      return toggled(view, command);
    case 'filter':
      return { ...view, typing: true };
    case 'keep':
      return { ...view, typing: false };
    case 'erase':
      return filtered(view, Array.from(view.filter).slice(0, -1).join(''));
    case 'erase-all':
      return filtered(view, '');
    case 'client':
      if (lineup.clients.length < 2) return { ...view, client: undefined };
      return { ...view, logTop: 0, client: lineup.clients[view.client ? lineup.clients.indexOf(view.client) + 1 : 0] };
    case 'zoom':
      return { ...view, zoomed: !view.zoomed };
    case 'back':
      return back(view);
    default:
      return view;
  }
}
