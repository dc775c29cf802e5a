// A fleet summed up, for a header, the last line of a report, a status line and the exit code.
import { bySeverity } from '../rules.js';
import type { Diagnosed } from '../caveats.js';
import { count, oneLine } from '../text.js';
import type { Fleet, FleetEntry } from './fleet.js';

const MAX_HOST_LENGTH = 20;

/** The servers and findings that count. Each id is made unique, and each name starts with its host's. */
export function combined(fleet: Fleet): Diagnosed {
  const parts = fleet.flat().map(({ name: fullName, state, snapshot, findings }, index): Diagnosed => {
    const host = oneLine(fullName, MAX_HOST_LENGTH);
    const servers = state === 'replaced' ? [] : (snapshot?.servers ?? []);
    return {
      stale: snapshot?.stale,
      servers: servers.map((server) => ({ ...server, id: `${index} ${server.id}`, name: `${host}/${server.name}` })),
      findings: findings.map((finding) => ({
        ...finding,
        server: finding.server === null ? host : `${host}/${finding.server}`,
        serverId: finding.serverId === null ? null : `${index} ${finding.serverId}`,
      })),
    };
  });
  return {
    servers: parts.flatMap(({ servers }) => servers),
    findings: parts.flatMap(({ findings }) => findings).sort(bySeverity),
    staleServerIds: new Set(parts.flatMap(({ stale, servers }) => (stale ? servers.map(({ id }) => id) : []))),
  };
}

/** A file from which nothing could be read is no host. */
export function countHosts(fleet: Fleet): number {
  return fleet.filter((entries) => entries.some(({ snapshot }) => snapshot)).length;
}

/** Such as "2 out of date" and "1 unreadable file". */
export function fileFaultCounts(fleet: Fleet): string[] {
  const amountOf = (state: FleetEntry['state']): number => fleet.flat().filter((one) => one.state === state).length;
  const [outOfDate, unreadable] = [amountOf('out-of-date'), amountOf('unreadable')];
  return [
    ...(outOfDate > 0 ? [`${outOfDate} out of date`] : []),
    ...(unreadable > 0 ? [count(unreadable, 'unreadable file')] : []),
  ];
}
