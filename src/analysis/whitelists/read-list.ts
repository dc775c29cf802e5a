import { positionOf, readTextFile, type TextFile } from '../../files/text-file.js';
import { withLineFeeds } from '../source/syntax-nodes.js';
import { parseList } from './parse-list.js';
import { type ListReference, MAX_LIST_BYTES } from './reference.js';
import { EVERY_SERVER, literalsIn } from './select-lists.js';
import type { ToolList } from './tool-list.js';

export type ListReading = (
  | {
      readonly kind: 'read';
      readonly list: ToolList;
      /** The source files in which the names are written. */
      readonly writtenIn: readonly string[];
      /** The servers, or `*`, whose list is written out in this file, so that a name can be added to it. */
      readonly editable: readonly string[];
    }
  /** The message leaves out the path. `file` is set if the fault is in an imported file. */
  | { readonly kind: 'failed'; readonly message: string; readonly file?: string; readonly line?: number }
) & {
  /** The other files that were read. */
  readonly imported?: readonly string[];
};

function textOf({ file, piped }: ListReference): TextFile {
  return piped === undefined ? readTextFile(file, MAX_LIST_BYTES) : { kind: 'text', text: piped, encoding: 'utf-8' };
}

/** Reads a whitelist without running anything. It is read whole or not at all. */
export async function readList(reference: ListReference, signal?: AbortSignal): Promise<ListReading> {
  const file = textOf(reference);
  if (file.kind === 'missing') return { kind: 'failed', message: 'no such file' };
  if (file.kind === 'unreadable') return { kind: 'failed', message: file.reason };
  const selected = await parseList(file.text, reference, { signal });
  const { imported } = selected;
  if (selected.kind === 'unknown') {
    const other = selected.file === reference.file ? undefined : selected.file;
    const faulty = other === undefined ? file : textOf({ file: other });
    const { at, why } = selected;
    const line =
      at !== undefined && faulty.kind === 'text' ? positionOf(withLineFeeds(faulty.text), at).line : undefined;
    return { kind: 'failed', message: why, file: other, line, imported };
  }
  const byServer: Record<string, readonly string[]> = Object.create(null);
  for (const [server, { names }] of selected.lists) if (server !== EVERY_SERVER) byServer[server] = names;
  const all = selected.lists.get(EVERY_SERVER)?.names;
  const lists = reference.piped === undefined ? [...selected.lists] : [];
  return {
    kind: 'read',
    list: all ? { all, byServer } : { byServer },
    writtenIn: [...new Set(lists.flatMap(([, { files }]) => files))],
    editable: lists.filter(([, list]) => literalsIn(list, reference.file).length > 0).map(([server]) => server),
    imported,
  };
}
