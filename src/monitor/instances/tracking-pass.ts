import type { RawEvent } from '../../model/observations.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';
import type { FoundAgent } from '../agents/finder.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { TrackedServer } from './tracked-server.js';

/** What the trackers share while they go through the process table once. */
export type TrackingPass = {
  readonly now: number;
  /** Report a missing process at once: a one-shot command has no later poll. */
  readonly skipGracePeriod: boolean;
  readonly agents: readonly FoundAgent[];
  /** Of every live agent, shown or not. What lies below an agent is its own, and not that of an app above it. */
  readonly agentPids: ReadonlySet<number>;
  /** The live wrappers, by pid. */
  readonly wrappers: ReadonlyMap<number, Wrapper>;
  /** Where a tracker adds what it finds for a server. */
  readonly resultFor: (configured: ConfiguredServer) => TrackedServer;
  /** Asks for another poll at this time. */
  readonly wakeAt: (time: number) => void;
  readonly report: (rawEvent: RawEvent) => void;
};
