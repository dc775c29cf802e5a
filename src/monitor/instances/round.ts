import type { Happening } from '../../rules/facts.js';
import type { Wrapper } from '../../wrappers/wrappers.js';
import type { Member } from '../roster.js';
import type { Presence } from './presence.js';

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
