import { ancestors } from '../../files/folders.js';
import { unwrapped } from '../../files/wrap-line.js';
import { secretsInTable } from '../../model/mask.js';
import { isInside, shortPath } from '../../model/paths.js';
import { isRecord, stringsOf, type UnknownRecord, valueAt } from '../../model/record.js';
import type { Blocker, ConfigEntry, ConfigQuery, ResolvedConfig } from '../adapter.js';
import { firstWins, readSection, sectionIssues } from '../shared/config-file.js';
import { stringTable } from '../shared/fields.js';
import { MANAGED, UNTRUSTED } from '../shared/layers.js';
import { suspectIssue } from '../shared/loose-fields.js';
import { dialectOf, readFields } from './entries.js';
import { ignoredEntries } from './ignored.js';
import { pathsOf } from './paths.js';
import { shadowPluginDuplicates, pluginEntries } from './plugins.js';
import { policyOf } from './policy.js';
import { isProjectOwned, loadsScope, readClaudeSettings } from './settings.js';
import { sourcesOf } from './sources.js';
import { subagentServers } from './subagents.js';
import { toolFilter } from './tools.js';

type Approvals = {
  readonly trusted: boolean;
  /** The files whose approvals count, and all those whose refusals do. */
  readonly granting: readonly UnknownRecord[];
  readonly refusing: readonly UnknownRecord[];
};

function disable(entry: ConfigEntry, reason: string): ConfigEntry {
  return entry.state === 'active' || entry.state === 'shadowed' ? { ...entry, state: 'disabled', reason } : entry;
}

/** A refused or pending project entry steps aside, and a lower scope of that name runs. */
function approve(entry: ConfigEntry, query: ConfigQuery, { trusted, granting, refusing }: Approvals): ConfigEntry {
  if (entry.scope !== 'project' || entry.state !== 'active') return entry;
  const lists = (file: UnknownRecord, key: string): boolean => stringsOf(file[key]).includes(entry.name);
  if (refusing.some((file) => lists(file, 'disabledMcpjsonServers')))
    return disable(entry, 'listed in disabledMcpjsonServers');
  const granted = granting.some(
    (file) => file.enableAllProjectMcpServers === true || lists(file, 'enabledMcpjsonServers'),
  );
  if (query.trustProject || (trusted && granted)) return entry;
  const reason = trusted ? 'not approved yet' : UNTRUSTED;
  // `claude -p` asks nobody. It runs the entry; we still do not.
  if (query.agent?.mode === 'headless')
    return { ...entry, reason: 'a headless agent runs it without approval', skipProbe: reason };
  return { ...entry, state: 'unapproved', reason };
}

/** The switches that take whole scopes out of play. */
function exclusion(entry: ConfigEntry, query: ConfigQuery, exclusiveFile: string | undefined): string | undefined {
  if (exclusiveFile) return entry.file === exclusiveFile ? undefined : 'managed-mcp.json allows only its own servers';
  if (entry.scope === 'flag') return undefined;
  const flag = query.agent?.process.argv.find((arg) => /^--(?:strict-mcp-config|bare|safe-mode)$/.test(arg));
  if (flag) return `the agent runs with ${flag}`;
  return loadsScope(query, entry.scope) ? undefined : 'left out by --setting-sources';
}

/** Approval would not start a blocked entry, so one that awaits it is off as well. */
function enforce(
  entry: ConfigEntry,
  blockerOf: (entry: ConfigEntry) => Blocker | undefined,
  { host, project }: ConfigQuery,
): ConfigEntry {
  if (entry.state !== 'active' && entry.state !== 'unapproved') return entry;
  const named = ({ key, file }: Blocker): string => `${key} in ${shortPath(file, host.home, project)}`;
  const blocker = blockerOf(entry);
  if (blocker) return { ...entry, state: 'disabled', reason: `blocked by ${named(blocker)}` };
  // The client sees only the wrapper's command line. A probe would start the denied command itself.
  const inner =
    entry.launch?.transport === 'stdio' ? blockerOf({ ...entry, launch: unwrapped(entry.launch) }) : undefined;
  if (inner?.key !== 'deniedMcpServers') return entry;
  const issue = suspectIssue(
    `Its own command is blocked by ${named(inner)}. Claude Code starts it only because it is wrapped.`,
    'Take the wrapper off, or remove the rule.',
  );
  return { ...entry, skipProbe: `its own command is blocked by ${named(inner)}`, issues: [...entry.issues, issue] };
}

function locked(entry: ConfigEntry, project: string): ConfigEntry {
  if (entry.scope === 'managed') return { ...entry, locked: MANAGED };
  if (entry.scope !== 'flag') return entry;
  return { ...entry, locked: 'it comes from --mcp-config', fromProject: isInside(project, entry.file) };
}

export function resolve(query: ConfigQuery): ResolvedConfig {
  const { host, project, files } = query;
  const paths = pathsOf(query);
  const sources = sourcesOf(query, paths);
  const user = files.json(paths.userFile);
  const recordOf = (folder: string): UnknownRecord => {
    const found = valueAt(user.value, 'projects', folder);
    return isRecord(found) ? found : {};
  };
  const record = recordOf(paths.key);
  // The client inherits trust from the folders above, as far as a git root. We do so only for a folder that the user
  // has opened it in: else unpacking an archive below a trusted home would be enough.
  const opened = Object.keys(record).length > 0;
  const above = opened ? ancestors(project, paths.inGit ? paths.root : undefined) : [project];
  const trusted =
    query.trustProject || [record, ...above.map(recordOf)].some((one) => one.hasTrustDialogAccepted === true);

  const settings = readClaudeSettings(query, paths);
  const counted = settings.filter((file) => trusted || !isProjectOwned(file));
  // Started from inside an agent, we inherit this one; the client itself never has it to expand.
  const { CLAUDE_PROJECT_DIR: _, ...shell } = host.env;
  const added = Object.fromEntries(counted.flatMap((file) => Object.entries(stringTable(file.value.env))));
  const dialect = dialectOf({ ...shell, ...added }, project);
  const approvals = {
    trusted,
    granting: [record, ...counted.map((file) => file.value)],
    refusing: [record, ...settings.map((file) => file.value)],
  };

  const exclusiveFile = sources[0]?.document.exists ? sources[0].document.file : undefined;
  const candidates = [
    ...sources.flatMap((source) => readSection(source, readFields, dialect)),
    ...pluginEntries(query, paths, settings, dialect),
  ]
    .filter(({ path, written }) => path[0] !== 'managedMcpServers' || written?.transport !== 'stdio')
    .map((entry) => {
      const reason = exclusion(entry, query, exclusiveFile);
      return locked(reason ? disable(entry, reason) : approve(entry, query, approvals), project);
    });

  // These two strike after precedence is settled, so no lower scope takes over.
  const policy = policyOf(settings, shell, dialect.variables);
  const unreadFile = counted.find(({ document }) => document.fault?.isOurLimit)?.document.file;
  const unread =
    unreadFile && `mcptether does not read ${shortPath(unreadFile, host.home, project)}, which may deny it`;
  const entries = shadowPluginDuplicates(firstWins(candidates)).map((entry) => {
    if (stringsOf(record.disabledMcpServers).includes(entry.name))
      return disable(entry, 'disabled for this project in /mcp');
    return enforce(unread ? { ...entry, skipProbe: unread } : entry, policy.blocker, query);
  });

  const masked = secretsInTable(added);
  return {
    entries: [...entries, ...ignoredEntries(query, paths, dialect)].map((entry) => ({
      ...entry,
      secrets: [...entry.secrets, ...masked],
    })),
    issues: [...[...sources, ...settings].flatMap(({ issue }) => issue ?? []), ...sources.flatMap(sectionIssues)],
    sources: sources
      .filter(({ scope, document }) => document.exists || scope === 'user' || document.file === `${project}/.mcp.json`)
      .map(({ document }) => document.file),
    trusted,
    subagentServers: subagentServers(query),
    viewTools: toolFilter(query, settings),
    blocker: policy.blocker,
    commandPolicy: policy.commandRule,
  };
}
