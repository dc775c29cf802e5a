import type { ConfigEntry } from '../../model/config-entry.js';
import { matchesWildcards } from '../../model/glob.js';
import { stringsOf, valueAt } from '../../model/record.js';
import { shortHash } from '../../model/short-hash.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { claudeCode } from '../claude-code/adapter.js';
import { argvOf, flagValues, hasOption, optionValues } from '../shared/command-line.js';
import { topmostWins } from '../shared/config-file.js';
import { entryFilter, extensionLayers, listedTrust, settingsLayers, usualFiles } from '../shared/gemini-family.js';
import {
  awaitApprovalIf,
  disableIf,
  distinctLayers,
  entriesOf,
  issuesAndSources,
  type Layer,
  mergedSettings,
  UNTRUSTED,
} from '../shared/layers.js';
import { misplacedEntries } from '../shared/misplaced.js';
import { withoutSharedFileIssues } from '../shared/shared-files.js';
import { filterTools } from '../shared/tool-filter.js';
import { entryReader } from './entries.js';
import { approvalsOf, flagLayers, QWEN, releaseOf, sharedLayer, TITLE } from './sources.js';

/** A name that a model's API would refuse gets a hash at its end. Early releases keep dots, and cut the middle out. */
export function fullNames(server: string, tool: string): string[] {
  const name = `mcp__${server}__${tool}`;
  if (/^[\w-]{1,63}$/.test(name)) return [name];
  const early = name.replace(/[^\w.-]/g, '_');
  return [
    `${name.replace(/[^\w-]/g, '_').slice(0, 55)}_${shortHash(name).padStart(7, '0')}`,
    early.length > 63 ? `${early.slice(0, 28)}___${early.slice(-32)}` : early,
  ];
}

const listsAt = (layers: readonly Layer[], ...path: readonly string[]): string[][] =>
  layers
    .map(({ document }) => valueAt(document.value, ...path))
    .filter(Array.isArray)
    .map(stringsOf);

const namesAfter = (query: ConfigQuery, flag: string): string[] =>
  flagValues(argvOf(query), flag).flatMap((names) => names.split(','));

/** The lists of all files are joined. An early release knows no patterns. */
function blockerOf(name: string, query: ConfigQuery, settings: readonly Layer[], isEarly: boolean): string | undefined {
  const has = (list: readonly string[]): boolean =>
    isEarly ? list.includes(name) : list.some((pattern) => matchesWildcards(pattern, name));
  const listed = (key: string): string[][] => listsAt(settings, 'mcp', key);
  const flagged = namesAfter(query, '--allowed-mcp-server-names');
  if (flagged.length > 0) return has(flagged) ? undefined : 'left out by --allowed-mcp-server-names';
  if (listed('excluded').some(has)) return 'in mcp.excluded of its settings';
  return listed('allowed').length > 0 && !listed('allowed').some(has)
    ? 'not in mcp.allowed of its settings'
    : undefined;
}

export function resolve(query: ConfigQuery): ResolvedConfig {
  const { trustProject, agent } = query;
  const argv = argvOf(query);
  const release = releaseOf(query);
  const isEarly = release === 'early';
  const settings = settingsLayers(QWEN, query);
  const listed = listedTrust(QWEN, query);
  // Folder trust is off by default. In a folder that is marked as not trusted, no server starts.
  const own = mergedSettings(settings.filter(({ scope }) => scope !== 'project'));
  const runs = trustProject || listed !== false || valueAt(own, 'security', 'folderTrust', 'enabled') !== true;
  const inForce = settings.filter(({ scope, rejected }) => !rejected && (runs || scope !== 'project'));

  const shared = isEarly ? [] : [sharedLayer(query)];
  const isAboveShared = ({ scope }: Layer): boolean => scope === 'managed' || scope === 'project';
  const layers = distinctLayers([
    ...flagLayers(query),
    ...settings.filter(isAboveShared),
    ...shared,
    ...settings.filter((layer) => !isAboveShared(layer)),
    ...extensionLayers(QWEN, query),
  ]);

  const approvals = approvalsOf(query);
  const isYolo = hasOption(argv, '-y', '--yolo') || optionValues(argv, '--approval-mode').includes('yolo');
  const mayBeEarly = isEarly || (release === undefined && listed === true && !approvals.exists);
  const answerFor = ({ scope, name }: ConfigEntry): unknown =>
    scope !== 'project' || isYolo || mayBeEarly
      ? 'approved'
      : (approvals.statusOf(name) ?? (trustProject ? 'approved' : 'pending'));

  const read = entryReader(query, inForce, isEarly);
  const entries = topmostWins(entriesOf(layers, read), layers)
    .map((entry) => disableIf(entry, blockerOf(entry.name, query, inForce, isEarly)))
    .map((entry) => disableIf(entry, answerFor(entry) === 'rejected' && 'rejected when Qwen Code asked'))
    .map((entry) => awaitApprovalIf(entry, !runs && UNTRUSTED))
    .map((entry) => awaitApprovalIf(entry, answerFor(entry) !== 'approved' && 'not approved in Qwen Code yet'));

  const resolution: ResolvedConfig = {
    ...issuesAndSources(layers, [...usualFiles(QWEN, query), ...shared.map(({ document }) => document.file)]),
    entries: [...entries, ...misplacedEntries(settings, read, { title: TITLE, onlyServers: false })],
    trusted: trustProject || listed === true,
    viewTools: filterTools(({ raw }, tool) => entryFilter(raw, tool)),
    editWarning: ({ scope, name }) =>
      scope === 'project' && approvals.statusOf(name) === 'approved'
        ? `Qwen Code has approved ${name} as it is written now, and will ask you to approve it again.`
        : undefined,
  };
  // Claude Code reports on .mcp.json, unless a Qwen agent is running and so really lacks what it cannot read.
  return withoutSharedFileIssues(resolution, !agent && claudeCode.installed(query) ? shared : []);
}
