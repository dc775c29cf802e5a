import type { Agent } from './snapshot.js';

/** An agent's label. An agent that is not recognised has none, nor has one in a snapshot saved by release 0.1.0. */
export function agentName(agents: readonly Pick<Agent, 'pid' | 'label'>[], pid: number): string {
  return agents.find((agent) => agent.pid === pid)?.label ?? `pid ${pid}`;
}
