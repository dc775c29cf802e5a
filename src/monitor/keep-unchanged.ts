import { isDeepStrictEqual } from 'node:util';
import type { Snapshot } from '../model/snapshot.js';

function kept<T>(old: T | undefined, next: T): T {
  return old !== undefined && isDeepStrictEqual(old, next) ? old : next;
}

/**
 * `fresh`, with the very objects of `before` for the servers and findings that have not changed, so that a view can skip
 * them. If only the time differs, it is `before` itself.
 */
export function keepUnchanged(before: Snapshot, fresh: Snapshot): Snapshot {
  const earlier = new Map(before.servers.map((server) => [server.id, server]));
  const servers = kept(
    before.servers,
    fresh.servers.map((server) => kept(earlier.get(server.id), server)),
  );
  const next = { ...fresh, servers, findings: kept(before.findings, fresh.findings) };
  return isDeepStrictEqual({ ...before, takenAt: next.takenAt }, next) ? before : next;
}
