// The state behind the screen: it takes snapshots, keys and sizes, and gives frames. No React here.
import type { Actions, Feed } from '../model/actions.js';
import type { Environment } from '../model/host.js';
import type { Event, Server, Snapshot } from '../model/snapshot.js';
import { oneLine } from '../model/text.js';
import { worstFirst } from '../model/verdict.js';
import { Conversation } from './conversation.js';
import { MINUTE } from './draw/figures.js';
import type { Size } from './draw/panel.js';
import { type Theme, themeFor } from './draw/theme.js';
import { type Frame, paint, sameFrame } from './draw/frame.js';
import { textOf } from './key-names.js';
import { type Binding, bindingsFor, isAction } from './keys.js';
import { type Layout, layOut } from './layout.js';
import { FIRST_VIEW, filtered, navigate } from './navigation.js';
import { heldOrder, type Lineup, lineupOf } from './lineup.js';
import { modeOf, type Scene, type View } from './scene.js';

/** Rows keep their places for this long after a key. */
const HOLD = 10_000;
const LONGEST_FILTER = 80;

export type ScreenOptions = {
  readonly feed: Feed;
  readonly actions: Actions;
  /** The file, when browsing a saved snapshot: ages then count from when it was taken. */
  readonly saved?: string;
  /** A word for the header, such as "demo" or "read-only". */
  readonly badge?: string;
  readonly env: Environment;
  readonly now: () => number;
};

/** What a key asks of the terminal itself. */
type Request = 'quit' | 'suspend' | 'repaint';

const sameEvent = (a: Event, b: Event): boolean =>
  a.at === b.at && a.serverId === b.serverId && a.message === b.message;

export class Screen {
  private readonly theme: Theme;
  private readonly bindings: readonly Binding[];
  private readonly conversation: Conversation;
  private readonly listeners = new Set<() => void>();
  private snapshot: Snapshot;
  private ordered: readonly Server[];
  private lineup: Lineup;
  private view = FIRST_VIEW;
  private lastKeyAt?: number;
  private held = false;
  private layout?: Layout;
  private painted?: { readonly from: Layout; readonly frame: Frame };

  constructor(
    private readonly options: ScreenOptions,
    private size: Size,
  ) {
    this.theme = themeFor(options.env);
    this.bindings = bindingsFor(options.actions);
    this.conversation = new Conversation(options.actions, options.now, () => {
      if (!this.view.typing) this.conversation.openWaiting(false);
      this.changed();
    });
    this.snapshot = options.feed.snapshot();
    this.ordered = worstFirst(this.snapshot);
    this.lineup = lineupOf(this.snapshot, this.ordered, '');
    this.relist();
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** The same object until something visible has changed, so that React and Ink have nothing to do. */
  readonly frame = (): Frame => {
    const from = this.laidOut();
    if (this.painted?.from !== from) {
      const frame = paint(from.bands, this.theme);
      const earlier = this.painted?.frame;
      this.painted = { from, frame: earlier && sameFrame(earlier, frame) ? earlier : frame };
    }
    return this.painted.frame;
  };

  /** Takes the feed's latest snapshot and the time. Returns how long the screen stays true if the feed is quiet. */
  refresh(): number {
    const now = this.options.now();
    const snapshot = this.options.feed.snapshot();
    const holdLeft = Math.min(HOLD, (this.lastKeyAt ?? -Infinity) + HOLD - now);
    if (snapshot !== this.snapshot || (this.held && holdLeft <= 0)) {
      const topEvent = this.view.logTop > 0 ? this.lineup.events[this.view.logTop] : undefined;
      this.snapshot = snapshot;
      this.held = holdLeft > 0;
      this.ordered = this.held ? heldOrder(worstFirst(snapshot), this.ordered) : worstFirst(snapshot);
      this.relist();
      const logTop = topEvent ? this.lineup.events.findIndex((event) => sameEvent(event, topEvent)) : -1;
      if (logTop >= 0) this.view = { ...this.view, logTop };
    }
    this.changed();
    return Math.min(MINUTE - (now % MINUTE), this.held ? holdLeft : Infinity);
  }

  resize(size: Size): void {
    this.size = size;
    this.changed();
  }

  /** Each key sees what the one before it did, though the frame is drawn only after the last. */
  press(keys: readonly string[]): Request | undefined {
    this.lastKeyAt = this.options.now();
    let request: Request | undefined;
    for (const key of keys) {
      request = this.pressOne(key) ?? request;
      if (request === 'quit') return request;
      if (!this.view.typing) this.conversation.openWaiting(true);
      this.layout = undefined;
    }
    this.changed();
    return request;
  }

  /** Pasted text is never taken for keys. */
  paste(text: string): void {
    if (!this.view.typing) return;
    this.type(oneLine(text));
    this.changed();
  }

  private pressOne(key: string): Request | undefined {
    const scene = this.scene();
    const mode = modeOf(scene);
    if (mode === 'typing' && textOf(key)) {
      this.type(textOf(key));
      return undefined;
    }
    const command = this.bindings.find(({ keys, modes }) => keys.includes(key) && modes.includes(mode))?.command;
    if (command === 'quit' || command === 'suspend' || command === 'repaint') return command;
    const closesNotice = command === 'back' && mode === 'panes' && scene.talk.notice !== undefined;
    this.conversation.dismissNotice(closesNotice);
    if (scene.talk.sheet) this.conversation.press(command, key, this.laidOut().scroll);
    else if (command === 'allowAllProbes') this.conversation.allowAllProbes();
    else if (command && isAction(command)) this.conversation.ask(command, scene.selected);
    else if (command && !closesNotice) {
      const { scroll } = this.laidOut();
      this.look(navigate(this.scene(), command, key, scroll));
    }
    return undefined;
  }

  private type(text: string): void {
    this.look(filtered(this.view, (this.view.filter + text).slice(0, LONGEST_FILTER)));
  }

  private look(view: View): void {
    const narrowed = view.filter !== this.view.filter || view.client !== this.view.client;
    this.view = view;
    if (narrowed) this.relist();
  }

  private relist(): void {
    const { filter, client, selectedId, page } = this.view;
    const place = this.lineup.servers.findIndex(({ id }) => id === selectedId);
    this.lineup = lineupOf(this.snapshot, this.ordered, filter, client);
    const { servers, findingsOf } = this.lineup;
    const kept = servers.find(({ id }) => id === selectedId);
    const [first] = servers;
    const trouble = (server: Server): number => ['warning', 'error'].indexOf(findingsOf(server)[0]?.severity ?? '');
    // Until the first key the cursor goes to what is worst, so that an unattended pane explains it.
    const drawnAway = this.lastKeyAt === undefined && kept && first && trouble(first) > trouble(kept);
    const removed = !this.ordered.some(({ id }) => id === selectedId);
    const neighbour = removed ? servers[Math.min(place, servers.length - 1)] : undefined;
    const selected = drawnAway ? first : (kept ?? neighbour ?? first);
    this.view = {
      ...this.view,
      selectedId: selected?.id ?? selectedId,
      page: page === 'details' && !kept ? undefined : page,
    };
  }

  private scene(): Scene {
    const { snapshot, lineup, view, bindings } = this;
    const { saved, badge } = this.options;
    const now = saved === undefined ? this.options.now() : Date.parse(snapshot.takenAt);
    const selected = lineup.servers.find(({ id }) => id === view.selectedId);
    return { snapshot, lineup, selected, view, talk: this.conversation.talk(), bindings, now, saved, badge };
  }

  private laidOut(): Layout {
    if (!this.layout) {
      this.layout = layOut(this.scene(), this.size);
      this.view = { ...this.view, tableTop: this.layout.tableTop ?? this.view.tableTop };
    }
    return this.layout;
  }

  private changed(): void {
    this.layout = undefined;
    for (const listener of this.listeners) listener();
  }
}
