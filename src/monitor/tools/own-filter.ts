// A server that applies its whitelist itself lists only what is left. This finds what it has stripped.
import type { RegisteredTool } from '../../analysis/registrations/find-registrations.js';
import type { ServerSource } from '../../analysis/registrations/server-source.js';
import { count } from '../../model/text.js';

type FilterEvidence = {
  readonly listed: ReadonlySet<string>;
  /**
   * Whether the whitelist allows every listed tool. If not, the server does not simply go by it. Undefined with no
   * whitelist.
   */
  readonly isAllAllowed: boolean | undefined;
  readonly hasAuditEnv: boolean;
  readonly isStrict: boolean;
};

export type OwnFilter = {
  /** Registered in the source, and not listed. */
  readonly missing: readonly RegisteredTool[];
  /** Why there may be more, as a phrase. */
  readonly doubt?: string;
};

/** Why a source that cannot be read in full leaves the audit open, as a phrase. Undefined if it does not. */
function suspicionOf(
  { holdsWhitelist, removesTools }: ServerSource,
  { isAllAllowed, hasAuditEnv, isStrict }: FilterEvidence,
): string | undefined {
  if (isAllAllowed === undefined && !removesTools) return undefined;
  if (hasAuditEnv) return 'its auditEnv brings no more tools to light';
  if (holdsWhitelist || isAllAllowed) return 'it may apply the whitelist itself';
  // A server whose tools come and go at run time removes tools too, and is not at fault.
  return isAllAllowed === undefined && isStrict ? 'it removes some of its own tools' : undefined;
}

export function findOwnFilter(
  source: ServerSource,
  evidence: FilterEvidence,
  displayPath: (file: string) => string,
): OwnFilter {
  const { files, removesTools, registrations } = source;
  const { listed, isAllAllowed } = evidence;
  if (!registrations || (isAllAllowed === false && !removesTools)) return { missing: [] };
  const suspicion = suspicionOf(source, evidence);
  const doubt = (reason: string): string | undefined => suspicion && `${suspicion}, and ${reason}`;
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
