import { ancestors } from '../../files/folders.js';
import { serverBehind } from '../../files/wrap-line.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import { secretsInTable } from '../../model/mask.js';
import { isInside, shortPath } from '../../model/paths.js';
import { isRecord, stringsOf, type UnknownRecord, valueAt } from '../../model/record.js';
import type { Blocker, ConfigQuery, ResolvedConfig } from '../adapter.js';
import { firstWins, readServerTable, tableIssues } from '../shared/config-file.js';
import { stringTable, suspectIssue } from '../shared/fields.js';
import { MANAGED, UNTRUSTED } from '../shared/layers.js';
import { limitsOf } from './accepts.js';
import { appEntries } from './desktop-app.js';
import { dialectOf, readFields } from './entries.js';
import { ignoredEntries } from './ignored.js';
import { unreadProfiles } from './managed.js';
import { pathsOf } from './paths.js';
import { pluginEntries, shadowPluginDuplicates } from './plugins.js';
import { policyOf } from './policy.js';
import { isProjectOwned, loadsScope, readClaudeSettings } from './settings.js';
import { sourcesOf } from './sources.js';
import { subagentServers } from './subagents.js';
import { toolFilter } from './tools.js';

type Approvals = {
  readonly trusted: boolean;
  /** Only trusted settings can approve a server, but any settings can refuse one. */
  readonly granting: readonly UnknownRecord[];
  readonly refusing: readonly UnknownRecord[];
};

function disable(entry: ConfigEntry, reason: string): ConfigEntry {
  return entry.state === 'active' || entry.state === 'shadowed' ? { ...entry, state: 'disabled', reason } : entry;
}

/** Applies the user's approvals to a project entry. If it is refused or pending, a lower scope's entry runs instead. */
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
  // `claude -p` runs the entry without approval. We still do not probe it.
  if (query.agent?.mode === 'headless')
    return { ...entry, reason: 'a headless agent runs it without approval', skipProbe: reason };
  return { ...entry, state: 'unapproved', reason };
}

/** Why the entry's whole scope is not loaded: a managed-mcp.json, or one of the agent's flags. */
function exclusion(entry: ConfigEntry, query: ConfigQuery, exclusiveFile: string | undefined): string | undefined {
  if (exclusiveFile) return entry.file === exclusiveFile ? undefined : 'managed-mcp.json allows only its own servers';
  if (entry.scope === 'flag') return undefined;
  const flag = query.agent?.process.argv.find((arg) => /^--(?:strict-mcp-config|bare|safe-mode)$/.test(arg));
  if (flag) return `the agent runs with ${flag}`;
  return loadsScope(query, entry.scope) ? undefined : 'left out by --setting-sources';
}

/**
 * Applies the allow and deny lists. A blocked entry that awaits approval is disabled too: approval would not start it.
 */
function enforce(
  entry: ConfigEntry,
  blockerOf: (entry: ConfigEntry) => Blocker | undefined,
  { host, project }: ConfigQuery,
): ConfigEntry {
  if (entry.state !== 'active' && entry.state !== 'unapproved') return entry;
  const named = ({ key, file }: Blocker): string => `${key} in ${shortPath(file, host.home, project)}`;
  const blocker = blockerOf(entry);
  if (blocker) return { ...entry, state: 'disabled', reason: `blocked by ${named(blocker)}` };
  // The client sees only the wrapper's command line. A probe would start the denied command itself, or contact the URL.
  const launch = entry.launch?.transport === 'stdio' ? serverBehind(entry.launch) : undefined;
  const inner = launch && blockerOf({ ...entry, launch });
  // An allow-list names a wrapped command with its wrapper. It names a URL as it is.
  if (!inner || (inner.key !== 'deniedMcpServers' && launch.transport === 'stdio')) return entry;
  const what = launch.transport === 'stdio' ? 'own command' : 'URL';
  const issue = suspectIssue(
    `Its ${what} is blocked by ${named(inner)}. Claude Code starts it only because it is wrapped.`,
    'Take the wrapper off, or remove the rule.',
  );
  return { ...entry, skipProbe: `its ${what} is blocked by ${named(inner)}`, issues: [...entry.issues, issue] };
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
  // Claude Code inherits trust from parent folders, up to a git root. We follow that only for a folder in which the
  // user has opened it. Otherwise any archive unpacked below a trusted home would be trusted.
  const opened = Object.keys(record).length > 0;
  const above = opened ? ancestors(project, paths.inGit ? paths.root : undefined) : [project];
  const trusted =
    query.trustProject || [record, ...above.map(recordOf)].some((one) => one.hasTrustDialogAccepted === true);

  const settings = readClaudeSettings(query, paths);
  const counted = settings.filter((file) => trusted || !isProjectOwned(file));
  // We inherit CLAUDE_PROJECT_DIR when an agent starts us, but Claude Code itself does not have it in its environment.
  const { CLAUDE_PROJECT_DIR: _, ...shell } = host.env;
  const added = Object.fromEntries(counted.flatMap((file) => Object.entries(stringTable(file.value.env))));
  const dialect = dialectOf({ ...shell, ...added }, project);
  const approvals = {
    trusted,
    granting: [record, ...counted.map((file) => file.value)],
    refusing: [record, ...settings.map((file) => file.value)],
  };

  const exclusiveFile = sources[0]?.document.exists ? sources[0].document.file : undefined;
  const inFiles = sources.flatMap((source) => readServerTable(source, readFields, dialect));
  const beatsApp = ({ scope }: ConfigEntry): boolean => scope === 'managed' || scope === 'flag';
  const candidates = [
    ...inFiles.filter(beatsApp),
    ...appEntries(query),
    ...inFiles.filter((entry) => !beatsApp(entry)),
    ...pluginEntries(query, paths, settings, dialect),
  ]
    .filter(({ path, written }) => path[0] !== 'managedMcpServers' || written?.transport !== 'stdio')
    .map((entry) => {
      const reason = exclusion(entry, query, exclusiveFile);
      return locked(reason ? disable(entry, reason) : approve(entry, query, approvals), project);
    });

  // The policy and `disabledMcpServers` apply after precedence, so no lower scope's entry takes over.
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
      limits: limitsOf(entry, dialect.variables),
      secrets: [...entry.secrets, ...masked],
    })),
    issues: [
      ...[...sources, ...settings].flatMap(({ issue }) => issue ?? []),
      ...sources.flatMap(tableIssues),
      ...unreadProfiles(query),
    ],
    sources: sources
      .filter(({ scope, document }) => document.exists || scope === 'user' || document.file === `${project}/.mcp.json`)
      .map(({ document }) => document.file),
    trusted,
    subagentServers: subagentServers(query),
    viewTools: toolFilter(query, settings),
    env: dialect.variables,
    blocker: policy.blocker,
    commandPolicy: policy.commandRule,
  };
}
