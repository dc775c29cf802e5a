// Turns a config file's table of servers into entries, with the issues of each.
import type { Document, KeyPath } from '../../files/document.js';
import type { ConfigEntry, ConfigIssue, FileIssue } from '../../model/config-entry.js';
import { isRecord, type UnknownRecord, valueAt } from '../../model/record.js';
import type { Scope } from '../../model/snapshot.js';
import type { FieldReader } from './fields.js';
import { withHeaderCommand } from './header-command.js';
import { type LaunchDialect, resolveLaunch } from './invocation.js';
import { entryKey } from './same-file.js';

const MAX_SERVERS = 1000;
const MAX_ENTRY_KIB = 128;

/**
 * Whether an issue from `syntaxIssue` means that the client drops the file. An issue with a lowered severity does not,
 * and nor does a file that only exceeds mcptether's own limits.
 */
export function isDropped({ fault }: Document, issue: FileIssue | undefined): boolean {
  return issue !== undefined && issue.severity === undefined && !fault?.isOurLimit;
}

/** The object in a config file that maps server names to their entries. */
export type ServerTable = {
  readonly document: Document;
  /** The key path of the table of servers. */
  readonly path: KeyPath;
  readonly scope: Scope;
  /** The client drops the whole file. Its entries are still shown. */
  readonly rejected?: boolean;
};

function tableAt({ document, path }: ServerTable): UnknownRecord {
  const table = valueAt(document.value, ...path);
  return isRecord(table) ? table : {};
}

function duplicateIssues({ duplicates }: Document, path: KeyPath): ConfigIssue[] {
  return duplicates
    .filter((duplicate) => path.every((key, index) => duplicate.path[index] === key))
    .map((duplicate) => ({
      rule: 'entry-suspect',
      message: `"${duplicate.path.at(-1)}" is written twice, and only the one on line ${duplicate.line} counts.`,
      fix: 'Remove or rename one of them.',
    }));
}

/** Reports a repeated key on the path to the table, such as two `mcpServers`. The servers under the first are lost. */
function repeatedParentKeys({ document, path }: ServerTable): FileIssue[] {
  return document.duplicates
    .filter((duplicate) => duplicate.path.length <= path.length && duplicate.path.every((key, at) => key === path[at]))
    .map(({ path: keys, line }) => ({
      rule: 'entry-suspect',
      file: document.file,
      line,
      message: `"${keys.at(-1)}" is written twice, so everything under the earlier one is lost.`,
      fix: 'Merge the two.',
    }));
}

/** What is wrong with a table of servers as a whole. */
export function tableIssues(serverTable: ServerTable): FileIssue[] {
  const { document, path } = serverTable;
  const count = Object.keys(tableAt(serverTable)).length;
  const excess: FileIssue = {
    rule: 'config-unreadable',
    file: document.file,
    line: document.lineOf(path),
    message: `it has ${count} servers. mcptether reads only the first ${MAX_SERVERS}.`,
    fix: 'Remove those that you do not use.',
  };
  return [...repeatedParentKeys(serverTable), ...(count > MAX_SERVERS ? [excess] : [])];
}

const OVERSIZE: ConfigIssue = {
  rule: 'config-unreadable',
  message: `The entry is too large (mcptether's limit is ${MAX_ENTRY_KIB} KiB), so it is not checked.`,
  fix: 'Move its long values into a file that the server reads.',
};

function isOversize(raw: UnknownRecord): boolean {
  // TOML has integers that JSON cannot hold.
  return JSON.stringify(raw, (_, value) => (typeof value === 'bigint' ? 0 : value)).length > MAX_ENTRY_KIB * 1024;
}

/** One entry, either `invalid` or `active`. Precedence is decided afterwards. */
export function readEntry(
  serverTable: ServerTable,
  name: string,
  value: unknown,
  readFields: FieldReader,
  dialect: LaunchDialect,
): ConfigEntry {
  const { document, scope, rejected } = serverTable;
  const path = [...serverTable.path, name];
  const raw = isRecord(value) ? value : {};
  const { file } = document;
  const location = { key: entryKey({ file, path }), name, scope, file, path, line: document.lineOf(path) };
  if (isOversize(raw)) {
    const unread = { raw, secrets: [], issues: [OVERSIZE], skipProbe: 'it is too large for mcptether' };
    return { ...location, ...unread, state: rejected ? 'invalid' : 'active', fromProject: scope === 'project' };
  }
  const fields: ReturnType<FieldReader> = isRecord(value)
    ? readFields(value)
    : { mistake: { message: 'it is not an object', fix: 'Write it as { "command": … }.' } };
  const { written, mistake } = fields;
  const { launch, secrets = [], issues = [] } = written ? resolveLaunch(written, dialect) : {};
  const entry = withHeaderCommand(
    { ...location, raw, written, launch, secrets, fromProject: scope === 'project' },
    dialect,
  );
  if (rejected) return { ...entry, state: 'invalid', reason: `${dialect.title} drops this file`, issues: [] };
  if (mistake) {
    const message = `${dialect.title} ${dialect.refusal ?? 'skips this entry'}: ${mistake.message}.`;
    const issue: ConfigIssue = { rule: 'entry-invalid', message, fix: mistake.fix };
    return { ...entry, state: 'invalid', reason: mistake.message, issues: [issue] };
  }
  return {
    ...entry,
    state: 'active',
    issues: [...issues, ...(fields.issues ?? []), ...duplicateIssues(document, path)],
  };
}

/** The table's server names, each with its unchecked value. */
export function serversOf(serverTable: ServerTable): [string, unknown][] {
  const table = tableAt(serverTable);
  return Object.keys(table)
    .slice(0, MAX_SERVERS)
    .map((name) => [name, table[name]]);
}

export function readServerTable(
  serverTable: ServerTable,
  readFields: FieldReader,
  dialect: LaunchDialect,
): ConfigEntry[] {
  return serversOf(serverTable).map(([name, value]) => readEntry(serverTable, name, value, readFields, dialect));
}

/**
 * Given entries in order of precedence, leaves the first active one of each name and shadows the rest.
 * `normalise` is for a client that takes different spellings for one name.
 */
export function firstWins(entries: readonly ConfigEntry[], normalise = (name: string): string => name): ConfigEntry[] {
  const winners = new Map<string, ConfigEntry>();
  return entries.map((entry) => {
    if (entry.state !== 'active') return entry;
    const winner = winners.get(normalise(entry.name));
    if (!winner) {
      winners.set(normalise(entry.name), entry);
      return entry;
    }
    const spelling = winner.name === entry.name ? '' : ` ${winner.name}`;
    return { ...entry, state: 'shadowed', reason: `hidden by the ${winner.scope} entry${spelling}` };
  });
}

/** As `firstWins`, for a client in which a malformed entry hides the lower ones too, unless its whole file is dropped. */
export function topmostWins(entries: readonly ConfigEntry[], tables: readonly ServerTable[]): ConfigEntry[] {
  const dropped = new Set(tables.filter(({ rejected }) => rejected).map(({ document }) => document.file));
  const tops = new Map<string, ConfigEntry>();
  return entries.map((entry) => {
    if (dropped.has(entry.file)) return entry;
    const top = tops.get(entry.name);
    if (top) return { ...entry, state: 'shadowed', reason: `hidden by the ${top.scope} entry`, issues: [] };
    tops.set(entry.name, entry);
    return entry;
  });
}
