import type { JournalEntry, WrapperIdentity } from '../../model/journal.js';
import type { FoundAgent } from '../agents/finder.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { InstanceTracker } from './tracker.js';
import { serverOfWrapper } from './wrapped.js';

/** `agent` is missing once it has ended, and `server` if the wrapper belongs to none that the monitor watches. */
export type PlacedWrapperEvent = {
  readonly wrapper: WrapperIdentity;
  readonly entry: JournalEntry;
  readonly agent?: FoundAgent;
  readonly server?: ConfiguredServer;
};

/** Events from wrappers' journals. Each waits for the end of a poll, which finds out whose server its wrapper runs. */
export class WrapperEventQueue {
  #waiting: PlacedWrapperEvent[] = [];

  add(wrapper: WrapperIdentity, entry: JournalEntry): void {
    this.#waiting.push({ wrapper, entry });
  }

  /** Empties the queue, oldest first. */
  take(
    servers: readonly ConfiguredServer[],
    tracker: InstanceTracker,
    agents: readonly FoundAgent[],
  ): PlacedWrapperEvent[] {
    const waiting = this.#waiting.sort((a, b) => a.entry.at - b.entry.at);
    if (waiting.length === 0) return [];
    this.#waiting = [];
    const byWrapper = new Map(
      servers.flatMap((server) =>
        tracker.of(server.registered.id).instances.map(({ wrapper }) => [wrapper?.id, server] as const),
      ),
    );
    return waiting.map(({ wrapper, entry }) => {
      const agent = agents.find(({ wrappers }) => wrappers.some((one) => one.wrapper.id === wrapper.id));
      const server = byWrapper.get(wrapper.id) ?? serverOfWrapper(wrapper, agent, servers);
      return { wrapper, entry, agent, server };
    });
  }
}
