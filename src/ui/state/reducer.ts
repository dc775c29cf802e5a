import type { Actions, Reply } from '../../model/actions.js';
import type { Server, Snapshot } from '../../model/snapshot.js';
import { oneLine } from '../../model/text.js';
import { MINUTE_MS } from '../../model/time.js';
import { worstFirst } from '../../model/verdict.js';
import { BY_TOKENS } from '../../reports/tools/columns.js';
import { textOf } from '../key-names.js';
import { bindingsFor, isAction, KEYS } from '../keys.js';
import type { Dimensions } from '../sizing/measure.js';
import { looksTheSame } from './looks-the-same.js';
import { navigate, withFilter } from './navigation.js';
import { answerDialog, finishAction, openQueued, startAction } from './replies.js';
import { commandFor, modeOf, selectedServer } from './selectors.js';
import { keepOrder, listServers } from './server-list.js';
import type { RunningAction, Replies, State, View, Viewports } from './state.js';

/** Rows keep their places for this long after a key. */
const HOLD_ORDER_MS = 10_000;
/** A notice stays at least this long, so that a key that was already on its way does not clear it. */
const MIN_NOTICE_MS = 3000;

export type KeyPress = {
  readonly type: 'key';
  readonly key: string;
  readonly at: number;
  readonly terminal: Dimensions;
  readonly viewports: Viewports;
};

export type InputUpdate = KeyPress | { readonly type: 'paste'; readonly text: string };

/** Something that can change the screen. Each brings its own time, so that the reducer reads no clock. */
export type Update =
  | InputUpdate
  | { readonly type: 'refresh'; readonly snapshot: Snapshot; readonly at: number }
  | { readonly type: 'reply'; readonly action: RunningAction; readonly reply: Reply; readonly at: number };

export function initialState(snapshot: Snapshot, actions: Actions, at: number, saved?: string): State {
  const ordered = worstFirst(snapshot);
  return {
    actions,
    bindings: bindingsFor(actions),
    saved,
    snapshot,
    now: saved === undefined ? at : Date.parse(snapshot.takenAt),
    ordered,
    orderHeld: false,
    list: listServers(snapshot, ordered, ''),
    view: {
      pane: 'scopes',
      tab: 'overview',
      selectedId: ordered[0]?.id,
      tableTop: 0,
      showRoutine: false,
      toolOrder: BY_TOKENS,
      filter: '',
      typing: false,
      pageTop: 0,
    },
    replies: { running: [], queued: [], ignoreYesUntil: 0 },
  };
}

/** Lists the servers again, and keeps the cursor on one of them. */
function relist(state: State): State {
  const { snapshot, ordered, view } = state;
  const list = listServers(snapshot, ordered, view.filter, view.client);
  const isSelected = ({ id }: Server): boolean => id === view.selectedId;
  const kept = list.servers.find(isSelected);
  const [first] = list.servers;
  const trouble = (server: Server): number => ['warning', 'error'].indexOf(list.findingsOf(server)[0]?.severity ?? '');
  // Until the first key the cursor goes to what is worst, so that an unattended screen explains it.
  const movesToWorst = state.lastKeyAt === undefined && kept && first && trouble(first) > trouble(kept);
  const place = Math.min(state.list.servers.findIndex(isSelected), list.servers.length - 1);
  const neighbour = ordered.some(isSelected) ? undefined : list.servers[place];
  const selected = movesToWorst ? first : (kept ?? neighbour ?? first);
  const page = view.page === 'details' && !kept ? undefined : view.page;
  return { ...state, list, view: { ...view, selectedId: selected?.id ?? view.selectedId, page } };
}

function withView(state: State, view: View): State {
  const refiltered = view.filter !== state.view.filter || view.client !== state.view.client;
  return refiltered ? relist({ ...state, view }) : { ...state, view };
}

function withoutNotice(replies: Replies, at: number, minAge: number): Replies {
  return replies.notice && at - replies.notice.at >= minAge ? { ...replies, notice: undefined } : replies;
}

const holdLeft = ({ lastKeyAt = -Infinity }: State, at: number): number => lastKeyAt + HOLD_ORDER_MS - at;

/** How long the screen stays true if no snapshot or key arrives. */
export function msUntilStale(state: State, at: number): number {
  return Math.min(MINUTE_MS - (at % MINUTE_MS), state.orderHeld ? holdLeft(state, at) : Infinity);
}

/** Returns the same state when nothing on the screen can have changed, so that React has nothing to do. */
function refresh(state: State, snapshot: Snapshot, at: number): State {
  const now = state.saved === undefined ? at : Date.parse(snapshot.takenAt);
  const replies = withoutNotice(state.replies, at, MINUTE_MS);
  const orderHeld = holdLeft(state, at) > 0;
  const sameMinute = Math.floor(now / MINUTE_MS) === Math.floor(state.now / MINUTE_MS);
  const sameData =
    snapshot === state.snapshot || (!state.view.page && looksTheSame(snapshot, state.snapshot, state.now));
  const holdEnded = state.orderHeld && !orderHeld;
  if (sameMinute && sameData && !holdEnded && replies === state.replies) return state;
  const ordered = orderHeld ? keepOrder(worstFirst(snapshot), state.ordered) : worstFirst(snapshot);
  return relist({ ...state, snapshot, now, replies, ordered, orderHeld });
}

/** What to say to the key of an action, where a snapshot is shown. */
export function refusalOf(key: string): string | undefined {
  if (!KEYS.some(({ command, keys }) => isAction(command) && keys.includes(key))) return undefined;
  return `${key} needs the live machine, and this is a snapshot. Run mcptether on that machine.`;
}

function press(state: State, { key, at, terminal, viewports }: KeyPress): State {
  const mode = modeOf(state);
  const command = commandFor(state, key);
  if (mode === 'typing' && !command) return withView(state, withFilter(state.view, state.view.filter + textOf(key)));
  if (mode === 'panes' && command === 'back' && state.replies.notice) {
    return { ...state, replies: { ...state.replies, notice: undefined } };
  }
  const replies = withoutNotice(state.replies, at, MIN_NOTICE_MS);
  if (replies.dialog) return { ...state, replies: answerDialog(replies, command, key, at, viewports.get('dialog')) };
  if (!command) {
    const text = state.saved === undefined ? undefined : refusalOf(key);
    return { ...state, replies: text ? { ...replies, notice: { line: { text, tone: 'warning' }, at } } : replies };
  }
  if (isAction(command))
    return { ...state, replies: startAction(replies, state.actions, command, selectedServer(state), at) };
  return withView({ ...state, replies }, navigate(state, command, key, terminal, viewports));
}

/** A question waits while the filter is being typed. */
function showQueued(state: State, keyAt?: number): State {
  return state.view.typing ? state : { ...state, replies: openQueued(state.replies, keyAt) };
}

export function reduce(state: State, update: Update): State {
  switch (update.type) {
    case 'key':
      return showQueued(press({ ...state, lastKeyAt: update.at }, update), update.at);
    case 'paste':
      // Pasted text is never taken for keys.
      return state.view.typing
        ? withView(state, withFilter(state.view, state.view.filter + oneLine(update.text)))
        : state;
    case 'refresh':
      return refresh(state, update.snapshot, update.at);
    case 'reply':
      return showQueued({ ...state, replies: finishAction(state.replies, update.action, update.reply, update.at) });
  }
}
