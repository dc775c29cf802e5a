// The files as one server's steps see them. Resolving an entry costs far more than leaving it out, so without this a
// plan for 200 servers would resolve all 200 after each edit.
import type { ConfigEntry } from '../clients/adapter.js';
import type { Document, KeyPath, Parser } from '../files/document.js';
import { Files } from '../files/files.js';
import { groupBy } from '../model/group-by.js';
import { isRecord, valueAt } from '../model/record.js';
import { withValue } from './edit/syntax.js';

/** A table of servers, and the keys in it that make no difference to any other server. */
export type SeparableTable = { readonly file: string; readonly path: KeyPath; readonly keys: ReadonlySet<string> };

/** VS Code takes names that differ only in case for one server. */
export const nameKey = (name: string): string => name.toLowerCase();

/** An invalid entry can make a client drop its whole file. One more stays in each table, so that none looks empty. */
export function separableTables(entries: readonly ConfigEntry[]): SeparableTable[] {
  const separable = entries.filter(({ state, name, path }) => state !== 'invalid' && path.at(-1) === name);
  const tables = groupBy(separable, ({ file, path }) => JSON.stringify([file, path.slice(0, -1)]));
  return [...tables.values()].flatMap(([first, ...rest]) =>
    first && rest.length > 0
      ? { file: first.file, path: first.path.slice(0, -1), keys: new Set(rest.map(({ name }) => name)) }
      : [],
  );
}

/** `files` without the other servers' entries in `tables`. What is resolved from it holds for the named server only. */
export class OneServerView extends Files {
  readonly #files: Files;
  readonly #tables: readonly SeparableTable[];
  readonly #name: string;

  constructor(files: Files, tables: readonly SeparableTable[], name: string) {
    super();
    this.#files = files;
    this.#tables = tables;
    this.#name = nameKey(name);
  }

  override document(file: string, parser: Parser): Document {
    const document = this.#files.document(file, parser);
    let { value } = document;
    for (const { path, keys } of this.#tables.filter((table) => table.file === file)) {
      const table = valueAt(value, ...path);
      if (!isRecord(table)) continue;
      const kept = Object.keys(table).filter((key) => !keys.has(key) || nameKey(key) === this.#name);
      value = withValue(value, path, Object.fromEntries(kept.map((key) => [key, table[key]])));
    }
    return { ...document, value };
  }

  override exists(path: string): boolean {
    return this.#files.exists(path);
  }

  override isFile(path: string): boolean {
    return this.#files.isFile(path);
  }
}
