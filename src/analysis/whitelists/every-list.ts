// All the lists of a file, so that an edit can be shown to change only one of them.
import { LimitError } from '../../files/parser-limits.js';
import type { ListValue, MapValue, StaticValue } from './value.js';

const MAX_VISITS = 200_000;

/** The names in each list, as one string to compare, by the path to that list. One list may have several paths. */
export type EveryList = ReadonlyMap<string, string>;

/**
 * `exported` is what a script exports. Exporting a list that a variable holds does not count as a second path to it.
 */
export function everyList(root: StaticValue, exported?: StaticValue): EveryList {
  const found = new Map<string, string>();
  const contents = new Map<ListValue, string>();
  const open = new Set<ListValue | MapValue>();
  let exportable = new Set<ListValue>();
  let visits = 0;

  function contentsOf(list: ListValue): string {
    const names =
      contents.get(list) ??
      JSON.stringify([...new Set(list.items.flatMap((item) => (item.kind === 'text' ? item.text : [])))].sort());
    contents.set(list, names);
    return names;
  }

  function visit(value: StaticValue, path: string): void {
    if (value.kind === 'text' || value.kind === 'unknown' || open.has(value)) return;
    visits += 1;
    if (visits > MAX_VISITS) throw new LimitError('it has too many lists to compare', MAX_VISITS.toLocaleString('en'));
    open.add(value);
    if (value.kind === 'map') {
      for (const [key, inner] of value.entries) visit(inner, path ? `${path}.${key}` : key);
    } else if (!exportable.delete(value)) {
      found.set(path, contentsOf(value));
      // Numbered without the names between them, which an edit would shift.
      for (const [at, inner] of value.items.filter(({ kind }) => kind !== 'text').entries())
        visit(inner, `${path}[${at}]`);
    }
    open.delete(value);
  }

  visit(root, '');
  exportable = new Set(contents.keys());
  if (exported) visit(exported, 'exports');
  return found;
}

export function changedLists(before: EveryList, after: EveryList): string[] {
  return [...after].filter(([path, names]) => before.get(path) !== names).map(([path]) => path);
}
