import type { ProcessRow } from '../../model/process.js';
import type { Instance } from '../../model/snapshot.js';
import type { Keeper } from '../../processes/service.js';
import type { Absence, Happening } from '../../rules/facts.js';
import type { Wrapper } from '../../wrappers/wrappers.js';
import type { Member } from '../roster.js';

/** A live copy of a server. */
export type Copy = Pick<Instance, 'agentPid' | 'state' | 'restarts' | 'outdated'> & {
  readonly top: ProcessRow;
  readonly tree: readonly { readonly row: ProcessRow; readonly depth: number }[];
  readonly keeper: Keeper;
  /** When the server process itself started, which under a supervisor is later than `top`. */
  readonly startedAt: number;
  readonly wrapper?: Wrapper;
};

export type Presence = { readonly copies: Copy[]; readonly absences: Absence[] };

export const NOWHERE: Readonly<Presence> = { copies: [], absences: [] };

/**
 * How long a missing process waits before it is called lost. A client that ends a server on purpose says so in its
 * log, but the line takes up to a second to reach the disk.
 */
export const GRACE_MS = 1250;

/** One look at the process table, as each kind of tracker gets it. */
export type Round = {
  readonly now: number;
  /** One look only, with no second to follow: nothing waits out its grace. */
  readonly hasty: boolean;
  readonly wrappers: ReadonlyMap<number, Wrapper>;
  readonly presenceOf: (member: Member) => Presence;
  /** Asks for another round at this time. */
  readonly wakeAt: (time: number) => void;
  readonly report: (happening: Happening) => void;
};
