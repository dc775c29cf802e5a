// What a change looks like to a person. It is drawn from the entries' values and never from the file's own lines,
// so a neighbouring server, a comment or the rest of a one-line file cannot appear in it.
import { diffArrays } from 'diff';
import type { KeyPath } from '../files/document.js';
import type { Line } from '../model/actions.js';
import { createMasker, MASK, type Masker, secretsInArguments, secretsInTable } from '../model/mask.js';
import { isRecord, stringsOf, valueAt } from '../model/record.js';
import { oneLine, plain } from '../model/text.js';
import { type FileChange, changedEntries, type EntryChange, textOf } from './change.js';
import { tomlKey, tomlValue } from './edit/toml-text.js';

/** The fields whose text is shown. Any other may be a credential under a name that we have never met. */
const SHOWN = /^(?:type|url|httpUrl|cwd|envFile|env_vars|bearer_token_env_var|\w*[tT]ools)$/;
/** The longest run of arguments on one line, so that a pane of 80 columns cuts none off. */
const WIDTH = 68;

const wordsOf = (entry: unknown): string[] => stringsOf([valueAt(entry, 'command'), valueAt(entry, 'args')].flat());

function leaves(value: unknown, name: string): string[] {
  if (isRecord(value)) return Object.entries(value).flatMap(([key, item]) => leaves(item, key));
  return typeof value === 'string' ? secretsInTable({ [name]: value }) : [];
}

function secretsOf(entry: unknown): string[] {
  const tables = Object.values(isRecord(entry) ? entry : {}).filter(isRecord);
  return [...tables.flatMap((table) => leaves(table, '')), ...secretsInArguments(wordsOf(entry))];
}

function hidden(value: unknown, name: string, masker: Masker): unknown {
  if (Array.isArray(value)) return value.map((item) => hidden(item, name, masker));
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [plain(key), hidden(item, key, masker)]));
  }
  if (typeof value === 'boolean' || value === null) return value;
  return typeof value === 'string' && secretsInTable({ [name]: value }).length === 0 ? masker.text(value) : MASK;
}

function masked(value: unknown, key: string, masker: Masker): unknown {
  if (typeof value === 'number') return value;
  if (key !== 'command' && key !== 'args' && !SHOWN.test(key)) return hidden(value, key, masker);
  if (typeof value === 'string') return masker.text(value);
  return Array.isArray(value) ? masker.args(value.map(String)) : hidden(value, key, masker);
}

/** The wrapper's words and the server's start on lines of their own, so that the server's are easy to compare. */
function rowsOf(items: readonly string[]): string[] {
  const rows: string[] = [];
  for (const [index, item] of items.entries()) {
    const row = rows.at(-1);
    const fresh = item === '"wrap"' || items[index - 1] === '"--"';
    if (row === undefined || fresh || row.length + item.length > WIDTH) rows.push(item);
    else rows[rows.length - 1] = `${row}, ${item}`;
  }
  return rows;
}

function block(open: string, configuredServers: readonly (readonly string[])[], close: string): string[] {
  const lines = configuredServers.flatMap((configured, index) =>
    configured.map(
      (line, at) => `  ${line}${at === configured.length - 1 && index < configuredServers.length - 1 ? ',' : ''}`,
    ),
  );
  return [open, ...lines, close];
}

function entryLines(entry: unknown, path: KeyPath, toml: boolean, masker: Masker): string[] {
  if (entry === undefined) return [];
  const spell = (value: unknown): string => (toml ? tomlValue(value) : JSON.stringify(value));
  const label = (key: string): string => (toml ? `${tomlKey([key])} = ` : `${JSON.stringify(key)}: `);
  const fields = Object.entries(isRecord(entry) ? entry : {}).map(([key, raw]) => {
    const value = masked(raw, key, masker);
    if (Array.isArray(value)) {
      const rows = rowsOf(value.map(spell));
      return rows.length > 1
        ? block(
            `${label(key)}[`,
            rows.map((row) => [row]),
            ']',
          )
        : [`${label(key)}[${rows.join('')}]`];
    }
    const pairs = Object.entries(isRecord(value) ? value : {}).map(([name, item]) => [label(name) + spell(item)]);
    return pairs.length > 0 ? block(`${label(key)}{`, pairs, '}') : [label(key) + spell(value)];
  });
  return toml ? [`[${tomlKey(path)}]`, ...fields.flat()] : block(`${label(path.at(-1) ?? '')}{`, fields, '}');
}

function marked(text: string, part: { readonly added: boolean; readonly removed: boolean }): Line {
  if (part.added) return { text: `+ ${plain(text)}`, tone: 'added' };
  return part.removed ? { text: `- ${plain(text)}`, tone: 'removed' } : { text: `  ${plain(text)}`, tone: 'dim' };
}

function entryDiff({ path, before, after }: EntryChange, toml: boolean, masker: Masker): Line[] {
  const parts = diffArrays(entryLines(before, path, toml, masker), entryLines(after, path, toml, masker));
  return parts.flatMap((part) => part.value.map((text) => marked(text, part)));
}

/** Only the text that comes or goes: a launcher script keeps its whitelist beside its keys. */
function textDiff(before: string, after: string, where: string, masker: Masker): Line[] {
  const tokens = (text: string): string[] => text.match(/[\w-]+|\r?\n[ \t]*|[^]/g) ?? [];
  const lines: Line[] = [];
  let line = 1;
  for (const part of diffArrays(tokens(before), tokens(after))) {
    const rows = part.value.join('').split('\n');
    const changed = part.added || part.removed ? rows.filter((row) => /\w/.test(row)) : [];
    if (changed.length > 0 && lines.length === 0) lines.push({ text: `${where}:${line}`, tone: 'heading' });
    lines.push(...changed.map((row) => marked(masker.text(row).trim(), part)));
    if (!part.removed) line += rows.length - 1;
  }
  return lines;
}

/** `secrets` are those that the entries do not show themselves, such as the values of variables they refer to. */
export function diffOf(
  changes: readonly FileChange[],
  show: (file: string) => string,
  secrets: readonly string[],
): Line[] {
  const all = changes.map((change) => ({ change, entries: changedEntries(change) }));
  const own = all.flatMap(({ entries }) => entries.flatMap(({ before, after }) => [before, after].flatMap(secretsOf)));
  const masker = createMasker([...secrets, ...own]);
  return all.flatMap(({ change: { file, syntax, before, after }, entries }) => {
    const where = oneLine(show(file));
    if (!syntax) return textDiff(textOf(before), textOf(after), where, createMasker([]));
    const state = before ? (after ? '' : ' (deleted)') : ' (new file)';
    return entries.flatMap((entry): Line[] => [
      { text: oneLine(`${where}${state}: ${entry.path.map(show).join(' › ')}`), tone: 'heading' },
      ...entryDiff(entry, syntax.name === 'toml', masker),
    ]);
  });
}
