// Whether a recorded repair matches the filters of `undo`: `--project`, `--server` and `--client`.
import type { ClientId } from '../model/client.js';
import type { Host } from '../model/host.js';
import { shortPath } from '../model/paths.js';
import type { UndoRecord } from './store/records.js';

/** An empty list matches everything. Projects are absolute paths with their links resolved. */
export type UndoFilter = {
  readonly projects: readonly string[];
  readonly servers: readonly string[];
  readonly clients: readonly ClientId[];
};

export const ANY_REPAIR: UndoFilter = { projects: [], servers: [], clients: [] };

/**
 * A phrase that says why the repair does not match, or undefined if it does. Every server in it must match, each for at
 * least one of its clients.
 */
export function whyFilteredOut({ servers: repaired }: UndoRecord, filter: UndoFilter, host: Host): string | undefined {
  const { projects, servers, clients } = filter;
  if (projects.length + servers.length + clients.length === 0) return undefined;
  if (!repaired) return 'its record does not say which servers it was for. Run undo without these flags';
  if (repaired.length === 0) return 'it was for no server. Run undo without these flags';
  const allows = (list: readonly string[], value: string): boolean => list.length === 0 || list.includes(value);
  const matching = repaired.filter(
    ({ name, client, project }) => allows(servers, name) && allows(clients, client) && allows(projects, project),
  );
  const other = repaired.find(({ id }) => !matching.some((one) => one.id === id));
  return other && `it changed ${other.name} for ${other.client} in ${shortPath(other.project, host.home)}`;
}
