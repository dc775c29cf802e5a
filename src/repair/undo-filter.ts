// Whether a recorded repair lies within `undo --project`, `--server` and `--client`.
import type { ClientId } from '../model/client.js';
import type { Host } from '../model/host.js';
import { shortPath } from '../model/paths.js';
import type { UndoRecord } from './store/records.js';

/** An empty list leaves out nothing. Projects are real, absolute paths. */
export type UndoFilter = {
  readonly projects: readonly string[];
  readonly servers: readonly string[];
  readonly clients: readonly ClientId[];
};

export const NO_FILTER: UndoFilter = { projects: [], servers: [], clients: [] };

/** Why the repair is not wholly within the selection, as a phrase. A server is within it if one client's use of it is. */
export function whyFilteredOut(
  { servers: repaired }: UndoRecord,
  selection: UndoFilter,
  host: Host,
): string | undefined {
  const { projects, servers, clients } = selection;
  if (projects.length + servers.length + clients.length === 0) return undefined;
  if (!repaired) return 'its record does not say which servers it was for. Run undo without these flags';
  const admits = (list: readonly string[], value: string): boolean => list.length === 0 || list.includes(value);
  const within = repaired.filter(
    ({ name, client, project }) => admits(servers, name) && admits(clients, client) && admits(projects, project),
  );
  const other = repaired.find(({ id }) => !within.some((one) => one.id === id));
  return other && `it changed ${other.name} for ${other.client} in ${shortPath(other.project, host.home)}`;
}
