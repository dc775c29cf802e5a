// The state of the screen for several snapshots: the list of hosts, and the usual screen of the one that is open.
import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../../model/fleet/fleet.js';
import { oneLine } from '../../model/text.js';
import { textOf } from '../key-names.js';
import { commandIn, FLEET_KEYS, type KeyCommand, type Mode } from '../keys.js';
import { clamp, type Dimensions } from '../sizing/measure.js';
import { type Scroll, scrollOf } from '../sizing/window.js';
import { type FleetRow, fleetRows, type ServersShown } from './fleet-rows.js';
import { isMovement, MAX_FILTER_LENGTH, MOVES, scrolled, INITIAL_SCROLL } from './navigation.js';
import { initialState, type InputUpdate, type KeyPress, reduce, refusalOf } from './reducer.js';
import { commandFor } from './selectors.js';
import type { State } from './state.js';

export type FleetState = {
  readonly fleet: Fleet;
  readonly now: number;
  /** Until a key moves it, the cursor is on the worst host. If its row goes, it takes the file's row, or that place. */
  readonly cursor?: { readonly key: string; readonly file: string; readonly index: number };
  readonly top: number;
  /** The user's choice. Without one, every server has a row if they all fit. */
  readonly shown?: ServersShown;
  readonly filter: string;
  readonly typing: boolean;
  /** How far the help is scrolled, while it is open. */
  readonly helpTop?: number;
  readonly notice?: string;
  readonly opened?: { readonly file: string; readonly screen: State };
};

export type FleetUpdate = InputUpdate | { readonly type: 'refresh'; readonly fleet: Fleet; readonly at: number };

export type FleetListing = {
  readonly rows: readonly FleetRow[];
  readonly shown: ServersShown;
  readonly selectedIndex: number;
};

/** The header, the footer, the panel's border and titles, and the lines about the selected row. */
const ROWS_AROUND_LIST = 9;

export function initialFleetState(fleet: Fleet, now: number): FleetState {
  return { fleet, now, top: 0, filter: '', typing: false };
}

export function listingOf({ fleet, filter, cursor, shown: chosen }: FleetState, { height }: Dimensions): FleetListing {
  const all = fleetRows(fleet, filter, 'all');
  const shown = chosen ?? (all.length <= height - ROWS_AROUND_LIST ? 'all' : 'troubled');
  const rows = shown === 'all' ? all : fleetRows(fleet, filter, shown);
  const kept = [cursor?.key, cursor?.file].map((key) => rows.findIndex((row) => row.key === key));
  const selectedIndex = kept.find((index) => index >= 0) ?? clamp(cursor?.index ?? 0, 0, rows.length - 1);
  return { rows, shown, selectedIndex };
}

/** The window nearest to `top` that has this row in it. */
export function scrollToRow(index: number, length: number, top: number, page: number): Scroll {
  return scrollOf(clamp(top, index - page + 1, index), length, page);
}

export function fleetModeOf({ typing, helpTop }: FleetState): Mode {
  if (typing) return 'typing';
  return helpTop === undefined ? 'panes' : 'page';
}

export function fleetCommandFor(state: FleetState, key: string): KeyCommand | undefined {
  return state.opened ? commandFor(state.opened.screen, key) : commandIn(FLEET_KEYS, fleetModeOf(state), key);
}

function withFilter(state: FleetState, filter: string): FleetState {
  const cursor = state.cursor && { ...state.cursor, index: 0 };
  return { ...state, cursor, filter: filter.slice(0, MAX_FILTER_LENGTH) };
}

function select(state: FleetState, { rows, selectedIndex }: FleetListing, by: number, page: number): FleetState {
  const index = clamp(selectedIndex + by, 0, rows.length - 1);
  const row = rows[index];
  if (!row) return state;
  const before = scrollToRow(selectedIndex, rows.length, state.top, page);
  const { top } = scrollToRow(index, rows.length, before.top, page);
  return { ...state, cursor: { key: row.key, file: row.entry.file, index }, top };
}

function open(state: FleetState, { entry: { file, snapshot, fault }, server }: FleetRow, at: number): FleetState {
  if (!snapshot) return { ...state, notice: fault?.message };
  const first = initialState(snapshot, {}, at, file);
  const view = { ...first.view, selectedId: server?.id ?? first.view.selectedId };
  return { ...state, opened: { file, screen: { ...first, view, lastKeyAt: at, isInFleet: true } } };
}

function pressInList(state: FleetState, { key, at, terminal, viewports }: KeyPress): FleetState {
  const command = fleetCommandFor(state, key);
  if (!command)
    return state.typing ? withFilter(state, state.filter + textOf(key)) : { ...state, notice: refusalOf(key) };
  if (state.helpTop !== undefined) {
    const helpTop = isMovement(command) ? scrolled(state.helpTop, command, viewports.get('page')) : undefined;
    return { ...state, helpTop };
  }
  const listing = listingOf(state, terminal);
  const { page } = viewports.get('table') ?? INITIAL_SCROLL;
  if (isMovement(command)) return select(state, listing, MOVES[command](page), page);
  switch (command) {
    case 'details': {
      const row = listing.rows[listing.selectedIndex];
      return row ? open(select(state, listing, 0, page), row, at) : state;
    }
    case 'zoom':
      return { ...state, shown: listing.shown === 'all' ? 'troubled' : 'all' };
    case 'help':
      return { ...state, helpTop: 0 };
    case 'filter':
    case 'keep':
      return { ...state, typing: command === 'filter' };
    case 'erase':
      return withFilter(state, Array.from(state.filter).slice(0, -1).join(''));
    case 'erase-all':
      return withFilter(state, '');
    case 'back':
      return { ...withFilter(state, ''), typing: false };
    default:
      return state;
  }
}

function refresh(state: FleetState, fleet: Fleet, at: number): FleetState {
  const next = { ...state, fleet, now: at };
  if (!state.opened) return next;
  const { file, screen } = state.opened;
  const snapshot = fleet.flat().find((entry) => entry.file === file)?.snapshot;
  if (!snapshot) return { ...next, opened: undefined, notice: `${file} is no longer there.` };
  return { ...next, opened: { file, screen: reduce(screen, { type: 'refresh', snapshot, at }) } };
}

export function reduceFleet(state: FleetState, update: FleetUpdate): FleetState {
  if (update.type === 'refresh') return refresh(state, update.fleet, update.at);
  if (state.opened) {
    const { file, screen: before } = state.opened;
    const isBack = update.type === 'key' && commandFor(before, update.key) === 'back';
    const screen = reduce(isBack ? { ...before, replies: { ...before.replies, notice: undefined } } : before, update);
    // Esc takes off one layer at a time, and the open snapshot is the last.
    const leaves = isBack && isDeepStrictEqual(screen.view, before.view);
    return { ...state, opened: leaves ? undefined : { file, screen } };
  }
  if (update.type === 'key') return pressInList({ ...state, notice: undefined }, update);
  return state.typing ? withFilter(state, state.filter + oneLine(update.text)) : state;
}
