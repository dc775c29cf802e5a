// Snapshots of other machines. They all have the same home, project, pids and server ids.
import { connection, finding, server, snapshot } from '../support/snapshots.js';

export const KEPT = { watch: { intervalSeconds: 10 } };

export const minutesBefore = (time, minutes) => new Date(time - minutes * 60_000).toISOString();

export function healthy(host, fields = {}) {
  return snapshot({ host, servers: [server('hub'), server('notes')], ...fields });
}

/** Its `hub` is gone. */
export function broken(host, fields = {}) {
  const hub = server('hub', { state: 'gone', instances: [], connections: [connection({ state: 'broken' })] });
  const lost = finding('hub', 'disconnected', { message: `Lost on ${host}.` });
  return snapshot({ host, servers: [hub, server('notes')], findings: [lost], ...fields });
}
