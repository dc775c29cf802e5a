// A server that applies its whitelist itself lists only what is left. This finds what it has stripped.
import type { RegisteredTool } from '../../analysis/registrations/find-registrations.js';
import type { ServerSource } from '../../analysis/registrations/server-source.js';
import { count } from '../../model/text.js';

type FilterEvidence = {
  readonly listed: ReadonlySet<string>;
  /** Whether the whitelist allows every listed tool. If not, the server does not simply go by it. */
  readonly isAllAllowed: boolean;
  readonly hasAuditEnv: boolean;
};

export type OwnFilter = {
  /** Registered in the source, and not listed. */
  readonly missing: readonly RegisteredTool[];
  /** Why there may be more, as a phrase. */
  readonly doubt?: string;
};

export function findOwnFilter(
  { files, holdsWhitelist, removesTools, registrations }: ServerSource,
  { listed, isAllAllowed, hasAuditEnv }: FilterEvidence,
  displayPath: (file: string) => string,
): OwnFilter {
  if (!registrations || !(removesTools || isAllAllowed)) return { missing: [] };
  const suspicion = hasAuditEnv ? 'its auditEnv brings no more tools to light' : 'it may apply the whitelist itself';
  const doubt = (reason: string): string | undefined =>
    holdsWhitelist || hasAuditEnv || isAllAllowed ? `${suspicion}, and ${reason}` : undefined;
  if (registrations.kind === 'over-limit')
    return { missing: [], doubt: doubt(`its source cannot be read: ${registrations.why}`) };
  if (files.length === 0) return { missing: [], doubt: doubt('its source was not found') };

  const { tools, computed } = registrations;
  // A program may build other servers too, and other libraries also have a `tool` decorator.
  const served = new Set(tools.filter(({ name }) => listed.has(name)).map(({ owner }) => owner));
  const isServed = ({ owner }: RegisteredTool): boolean =>
    owner === undefined || served.size === 0 || served.has(owner) || served.has(undefined);
  const missing = tools.filter((tool) => !listed.has(tool.name) && isServed(tool) && (removesTools || !tool.optional));

  const [place] = computed;
  if (place)
    return {
      missing,
      doubt: doubt(`${displayPath(place.file)}:${place.line} registers a tool whose name is computed`),
    };
  const found = new Set(tools.map(({ name }) => name));
  const unexplained = [...listed].filter((name) => !found.has(name));
  if (unexplained.length === 0) return { missing };
  // The names in the source are then not the listed ones, as when a prefix is added at run time.
  const isMisread = unexplained.length === listed.size;
  return {
    missing: isMisread ? [] : missing,
    doubt: doubt(`its source does not show where it registers ${count(unexplained.length, 'tool')} that it lists`),
  };
}
