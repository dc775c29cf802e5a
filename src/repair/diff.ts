// The diff in a preview. It is drawn from the changed entries' values, with secrets masked, and never from the file's
// own lines: those could show another server's key, a comment or the whole of a one-line file.
import { diffArrays } from 'diff';
import type { KeyPath } from '../files/document.js';
import type { Line } from '../model/actions.js';
import { createMasker, MASK, type Masker, secretsInArguments, secretsInTable } from '../model/mask.js';
import { isRecord, stringsOf, valueAt } from '../model/record.js';
import { oneLine, plain } from '../model/text.js';
import { type FileChange, changedEntries, type EntryChange, textOf } from './change.js';
import { sameValue } from './edit/syntax.js';
import { tomlKey, tomlValue } from './edit/toml-text.js';

/** The fields whose text is shown. Any other may be a credential under a name that we have never met. */
const UNMASKED_FIELDS =
  /^(?:type|transportType|url|httpUrl|serverUrl|cwd|envFile|env_vars|bearer_token_env_var|\w*[tT]ools)$/;
/** The fields in which some clients nest an entry's command or URL. Zed's `command` names its program `path`. */
const NESTING_FIELDS = /^(?:transport|command)$/;
/** Cline stores a login's tokens in the entry. Not even their names are shown. */
const LOGIN_FIELD = 'oauth';
/** The longest run of arguments on one line, so that a pane of 80 columns cuts none off. */
const MAX_ROW_WIDTH = 68;

const WORD_FIELDS = ['path', 'command', 'args'];

const wordsOf = (entry: unknown): string[] => stringsOf(WORD_FIELDS.flatMap((field) => valueAt(entry, field)));

function nestedSecrets(value: unknown, name: string): string[] {
  if (isRecord(value)) return Object.entries(value).flatMap(([key, item]) => nestedSecrets(item, key));
  return typeof value === 'string' ? secretsInTable({ [name]: value }) : [];
}

function secretsOf(entry: unknown): string[] {
  const inTables = Object.entries(isRecord(entry) ? entry : {})
    .filter(([, value]) => isRecord(value))
    .flatMap(([key, table]) => (NESTING_FIELDS.test(key) ? secretsOf(table) : nestedSecrets(table, '')));
  return [...inTables, ...secretsInArguments(wordsOf(entry))];
}

/** Masks every number, and every string that could be a credential. Keys, booleans and null stay. */
function maskStrictly(value: unknown, name: string, masker: Masker): unknown {
  if (Array.isArray(value)) return value.map((item) => maskStrictly(item, name, masker));
  if (isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [plain(key), maskStrictly(item, key, masker)]),
    );
  }
  if (typeof value === 'boolean' || value === null) return value;
  return typeof value === 'string' && secretsInTable({ [name]: value }).length === 0 ? masker.text(value) : MASK;
}

function maskField(value: unknown, key: string, masker: Masker, parent?: string): unknown {
  if (key === LOGIN_FIELD && typeof value !== 'boolean') return MASK;
  if (typeof value === 'number') return value;
  const isWord = key === 'command' || key === 'args' || (key === 'path' && parent === 'command');
  if (!isWord && !UNMASKED_FIELDS.test(key)) return maskStrictly(value, key, masker);
  if (typeof value === 'string') return masker.text(value);
  return Array.isArray(value) ? masker.args(value.map(String)) : maskStrictly(value, key, masker);
}

/**
 * Packs arguments into rows. `wrap` and the command after `--` each start a row, so the diff shows the server's own
 * command unchanged.
 */
function rowsOf(items: readonly string[]): string[] {
  const rows: string[] = [];
  for (const [index, item] of items.entries()) {
    const row = rows.at(-1);
    const startsRow = item === '"wrap"' || items[index - 1] === '"--"';
    if (row === undefined || startsRow || row.length + item.length > MAX_ROW_WIDTH) rows.push(item);
    else rows[rows.length - 1] = `${row}, ${item}`;
  }
  return rows;
}

function block(open: string, members: readonly (readonly string[])[], close: string): string[] {
  const lines = members.flatMap((member, index) =>
    member.map((line, at) => `  ${line}${at === member.length - 1 && index < members.length - 1 ? ',' : ''}`),
  );
  return [open, ...lines, close];
}

function entryLines(entry: unknown, path: KeyPath, toml: boolean, masker: Masker): string[] {
  if (entry === undefined) return [];
  const format = (value: unknown): string => (toml ? tomlValue(value) : JSON.stringify(value));
  const label = (key: string): string => (toml ? `${tomlKey([key])} = ` : `${JSON.stringify(key)}: `);
  const fieldsIn = (table: unknown, parent?: string): string[][] =>
    Object.entries(isRecord(table) ? table : {}).map(([key, raw]) => fieldLines(key, raw, parent));
  const fieldLines = (key: string, raw: unknown, parent?: string): string[] => {
    if (NESTING_FIELDS.test(key) && isRecord(raw)) return block(`${label(key)}{`, fieldsIn(raw, key), '}');
    const value = maskField(raw, key, masker, parent);
    if (Array.isArray(value)) {
      const rows = rowsOf(value.map(format));
      return rows.length > 1
        ? block(
            `${label(key)}[`,
            rows.map((row) => [row]),
            ']',
          )
        : [`${label(key)}[${rows.join('')}]`];
    }
    const pairs = Object.entries(isRecord(value) ? value : {}).map(([name, item]) => [label(name) + format(item)]);
    return pairs.length > 0 ? block(`${label(key)}{`, pairs, '}') : [label(key) + format(value)];
  };
  const fields = fieldsIn(entry);
  return toml ? [`[${tomlKey(path)}]`, ...fields.flat()] : block(`${label(path.at(-1) ?? '')}{`, fields, '}');
}

function diffLine(text: string, part: { readonly added: boolean; readonly removed: boolean }): Line {
  if (part.added) return { text: `+ ${plain(text)}`, tone: 'added' };
  return part.removed ? { text: `- ${plain(text)}`, tone: 'removed' } : { text: `  ${plain(text)}`, tone: 'dim' };
}

/** For a list of hooks. Only the items that change are shown, since the others are the user's own commands. */
function listDiff(before: unknown, after: unknown, masker: Masker): Line[] {
  const [old, now] = [before, after].map((list): unknown[] => (Array.isArray(list) ? list : []));
  const masked = (_key: string, value: unknown): unknown => (typeof value === 'string' ? masker.text(value) : value);
  return diffArrays(old ?? [], now ?? [], { comparator: sameValue })
    .filter(({ added, removed }) => added || removed)
    .flatMap((part) =>
      part.value.flatMap((item) => JSON.stringify(item, masked, 2).split('\n')).map((text) => diffLine(text, part)),
    );
}

function entryDiff({ path, before, after }: EntryChange, toml: boolean, masker: Masker): Line[] {
  if (Array.isArray(before) || Array.isArray(after)) return listDiff(before, after, masker);
  const parts = diffArrays(entryLines(before, path, toml, masker), entryLines(after, path, toml, masker));
  return parts.flatMap((part) => part.value.map((text) => diffLine(text, part)));
}

/** Shows the added and removed words with no context, since a script may keep API keys beside its whitelist. */
function textDiff(before: string, after: string, where: string, masker: Masker): Line[] {
  const tokens = (text: string): string[] => text.match(/[\w-]+|\r?\n[ \t]*|[^]/g) ?? [];
  const lines: Line[] = [];
  let line = 1;
  for (const part of diffArrays(tokens(before), tokens(after))) {
    const rows = part.value.join('').split('\n');
    const changed = part.added || part.removed ? rows.filter((row) => /\w/.test(row)) : [];
    if (changed.length > 0 && lines.length === 0) lines.push({ text: `${where}:${line}`, tone: 'heading' });
    lines.push(...changed.map((row) => diffLine(masker.text(row).trim(), part)));
    if (!part.removed) line += rows.length - 1;
  }
  return lines;
}

/** `secrets` are further values to mask, such as those of the variables that the entries refer to. */
export function renderDiff(
  changes: readonly FileChange[],
  displayPath: (file: string) => string,
  secrets: readonly string[],
): Line[] {
  const all = changes.map((change) => ({ change, entries: changedEntries(change) }));
  const own = all.flatMap(({ entries }) => entries.flatMap(({ before, after }) => [before, after].flatMap(secretsOf)));
  const masker = createMasker([...secrets, ...own]);
  return all.flatMap(({ change: { file, syntax, before, after }, entries }) => {
    const where = oneLine(displayPath(file));
    if (!syntax) return textDiff(textOf(before), textOf(after), where, createMasker([]));
    const state = before ? (after ? '' : ' (deleted)') : ' (new file)';
    return entries.flatMap((entry): Line[] => [
      { text: oneLine(`${where}${state}: ${entry.path.map(displayPath).join(' › ')}`), tone: 'heading' },
      ...entryDiff(entry, syntax.name === 'toml', masker),
    ]);
  });
}
