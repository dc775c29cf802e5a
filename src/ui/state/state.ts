// Everything that the screen is drawn from. Only `reduce` makes a new state.
import type { Actions, Line, Reply } from '../../model/actions.js';
import type { ClientId } from '../../model/client.js';
import type { Event, Server, Snapshot } from '../../model/snapshot.js';
import type { ToolOrder } from '../../reports/tools/columns.js';
import type { Binding } from '../keys.js';
import type { Scroll } from '../sizing/window.js';
import type { ServerList } from './server-list.js';

export const PANE_NAMES = ['scopes', 'supervision', 'tools', 'log'] as const;
export type PaneName = (typeof PANE_NAMES)[number];
/** A tab's place in this list is its key. */
export const TAB_NAMES = ['overview', ...PANE_NAMES] as const;
export type TabName = (typeof TAB_NAMES)[number];
export type PageName = 'details' | 'findings' | 'help';

/** Where the user is looking. */
export type View = {
  /** The pane that has the focus when the grid shows. */
  readonly pane: PaneName;
  /** The tab that is open when it does not. */
  readonly tab: TabName;
  /** The user's choice. Without one, the grid shows whenever it has room for every server. */
  readonly layout?: 'grid' | 'tabs';
  readonly selectedId?: string;
  readonly tableTop: number;
  /** While the log is scrolled back it keeps the events that it had, so that new ones do not move it. */
  readonly pausedLog?: { readonly top: number; readonly events: readonly Event[] };
  readonly showRoutine: boolean;
  readonly toolOrder: ToolOrder;
  readonly filter: string;
  readonly typing: boolean;
  readonly client?: ClientId;
  readonly page?: PageName;
  readonly pageTop: number;
};

/** An action under way. The reducer adds it, and `useStore` runs it. */
export type RunningAction = { readonly label: string; readonly subject?: unknown; readonly run: () => Promise<Reply> };

/** A report or a question on the screen, with the choice that is marked. */
export type DialogState = {
  readonly reply: Exclude<Reply, { kind: 'notice' }>;
  readonly top: number;
  readonly marked?: number;
};

/** The actions under way, and what the finished ones have to say. */
export type Replies = {
  readonly running: readonly RunningAction[];
  readonly notice?: { readonly line: Line; readonly at: number };
  readonly dialog?: DialogState;
  readonly queued: readonly DialogState['reply'][];
  readonly ignoreYesUntil: number;
};

export type State = {
  readonly actions: Actions;
  readonly bindings: readonly Binding[];
  /** The file, when browsing a saved snapshot. */
  readonly saved?: string;
  /** It was opened from the list of hosts, which Esc goes back to. */
  readonly isInFleet?: boolean;
  readonly snapshot: Snapshot;
  /** The time that ages count up to: for a saved snapshot, when it was taken. */
  readonly now: number;
  /** Every server, in the order of the rows. */
  readonly ordered: readonly Server[];
  /** That order is an earlier snapshot's, because keys are in use. */
  readonly orderHeld: boolean;
  readonly lastKeyAt?: number;
  readonly list: ServerList;
  readonly view: View;
  readonly replies: Replies;
};

export type ScrollArea = 'table' | 'log' | 'page' | 'dialog';
/** How far each area on the screen can scroll, as Ink last laid it out. */
export type Viewports = ReadonlyMap<ScrollArea, Scroll>;
