// The contract between the monitor and the screen: a snapshot to follow, and actions to call.
import type { Event, Snapshot } from './snapshot.js';

export type Tone = 'plain' | 'dim' | 'heading' | 'good' | 'warning' | 'error' | 'added' | 'removed';

/** A line for a person, already masked. The screen and the commands each colour it by its tone. */
export type Line = { readonly text: string; readonly tone: Tone };

export type Choice = {
  readonly label: string;
  /** It loses work or ends a process. */
  readonly dangerous?: boolean;
  readonly run: () => Promise<Reply>;
};

/** The result of an action. A question changes nothing until one of its choices is run. */
export type Reply =
  | ({ readonly kind: 'notice' } & Line)
  | { readonly kind: 'report'; readonly title: string; readonly lines: readonly Line[] }
  | {
      readonly kind: 'question';
      readonly title: string;
      readonly lines: readonly Line[];
      readonly choices: readonly Choice[];
    };

/** What the user can do from the screen. `--read-only` and `--from` leave actions out, which also removes their keys. */
export type Actions = {
  readonly recheck?: (serverId: string) => Promise<Reply>;
  readonly recheckAll?: () => Promise<Reply>;
  /** Agrees to probes beside an agent's running instance, for one server or, with no id, for all. */
  readonly allowProbes?: (serverId?: string) => Promise<Reply>;
  readonly save?: () => Promise<Reply>;
  readonly restart?: (serverId: string) => Promise<Reply>;
  readonly drill?: (serverId: string) => Promise<Reply>;
  readonly fix?: (serverId: string) => Promise<Reply>;
  /** Offers to wrap every stdio server that has no wrapper. */
  readonly protect?: () => Promise<Reply>;
  readonly undo?: () => Promise<Reply>;
};

/** A snapshot that may change. `snapshot` returns the same object until something in it has. */
export type Feed = {
  readonly snapshot: () => Snapshot;
  readonly subscribe: (listener: () => void) => () => void;
};

/** The history behind a live feed. */
export type PastFeed = {
  /** Reads further back, and returns all that has been read, oldest first. Undefined when there is no more. */
  readonly loadMore: () => readonly Event[] | undefined;
};
