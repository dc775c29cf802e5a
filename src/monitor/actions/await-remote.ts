// A CI job often starts an HTTP server in the background, and runs the gate straight away.
import { setTimeout as delay } from 'node:timers/promises';
import type { Probe } from '../../model/snapshot.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { Monitor } from '../monitor.js';

const RETRY_MS = 300;

/** Nothing listens yet, or something in front of the server does: a container's port, a proxy. */
function mayBeStarting({ state, cause, message = '' }: Probe): boolean {
  if (state !== 'failed') return false;
  return cause === 'connection-refused' || cause === 'connection-reset' || /^HTTP 50[234]\b/.test(message);
}

function startingServers(monitor: Monitor): ConfiguredServer[] {
  const { servers } = monitor.snapshot();
  return monitor.servers().filter((server) => {
    const { id, configs } = server.registered;
    const plan = monitor.probePlanOf(server);
    // For a live agent, a server that is down now is a fault now.
    if (plan.kind !== 'ready' || plan.target.launch.transport === 'stdio' || configs.some(({ agent }) => agent))
      return false;
    return servers.some((one) => one.id === id && mayBeStarting(one.probe));
  });
}

/** Probes again each remote server that may still be starting. `deadline` is by `performance.now()`. */
export async function awaitRemoteServers(monitor: Monitor, deadline: number): Promise<void> {
  while (performance.now() < deadline) {
    const starting = startingServers(monitor);
    if (starting.length === 0) return;
    await delay(RETRY_MS);
    await Promise.all(starting.map((server) => monitor.recheck(server, false)));
    await monitor.poll();
  }
}
