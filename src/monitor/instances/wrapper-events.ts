import type { WrapperEvent, WrapperIdentity } from '../../model/journal.js';
import type { RawEvent } from '../../model/observations.js';
import type { FoundAgent } from '../agents/finder.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { InstanceTracker } from './tracker.js';
import { rawEventOf, serverOfWrapper } from './wrapped.js';

/** Events from wrappers' journals. Each waits for the end of a poll, which finds out whose server its wrapper runs. */
export class WrapperEventQueue {
  #waiting: { readonly wrapper: WrapperIdentity; readonly event: WrapperEvent }[] = [];

  add(wrapper: WrapperIdentity, event: WrapperEvent): void {
    this.#waiting.push({ wrapper, event });
  }

  /** Empties the queue, oldest first. The events of a wrapper that belongs to none of these servers are dropped. */
  take(servers: readonly ConfiguredServer[], tracker: InstanceTracker, agents: readonly FoundAgent[]): RawEvent[] {
    const waiting = this.#waiting.sort((a, b) => a.event.at - b.event.at);
    if (waiting.length === 0) return [];
    this.#waiting = [];
    const byWrapper = new Map(
      servers.flatMap((server) =>
        tracker.of(server.registered.id).instances.map(({ wrapper }) => [wrapper?.id, server] as const),
      ),
    );
    return waiting.flatMap(({ wrapper, event }) => {
      const agent = agents.find(({ wrappers }) => wrappers.some((one) => one.wrapper.id === wrapper.id));
      const server = byWrapper.get(wrapper.id) ?? serverOfWrapper(wrapper, agent, servers);
      return server ? rawEventOf(wrapper, event, server) : [];
    });
  }
}
