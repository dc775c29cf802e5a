import type { RawEvent } from '../../model/observations.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';
import type { FoundAgent } from '../agents.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { TrackedServer } from './tracked-server.js';

/** One look at the process table, as each kind of tracker gets it. */
export type TrackingPass = {
  readonly now: number;
  /** One look only, with no second to follow: nothing waits out its grace. */
  readonly skipGracePeriod: boolean;
  readonly agents: readonly FoundAgent[];
  /** The live wrappers, by pid. */
  readonly wrappers: ReadonlyMap<number, Wrapper>;
  readonly resultFor: (configured: ConfiguredServer) => TrackedServer;
  /** Asks for another round at this time. */
  readonly wakeAt: (time: number) => void;
  readonly report: (rawEvent: RawEvent) => void;
};
