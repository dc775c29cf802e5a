import { MEBIBYTE, positionOf, readTextFile } from '../../files/text-file.js';
import { withLineFeeds } from '../source/syntax-nodes.js';
import { parseList } from './parse-list.js';
import type { ListReference } from './reference.js';
import { EVERY_SERVER } from './select-lists.js';
import type { ToolList } from './tool-list.js';

const WHITELIST_BYTES = 4 * MEBIBYTE;

export type ListReading =
  | { readonly kind: 'read'; readonly list: ToolList }
  /** The message leaves out the path. */
  | { readonly kind: 'failed'; readonly message: string; readonly line?: number };

/** Reads a whitelist without running anything. It is read whole or not at all. */
export async function readList(reference: ListReference, signal?: AbortSignal): Promise<ListReading> {
  const file = readTextFile(reference.file, WHITELIST_BYTES);
  if (file.kind === 'missing') return { kind: 'failed', message: 'no such file' };
  if (file.kind === 'unreadable') return { kind: 'failed', message: file.reason };
  const selected = await parseList(file.text, reference, { signal });
  if (selected.kind === 'unknown') {
    if (selected.at === undefined) return { kind: 'failed', message: selected.why };
    return { kind: 'failed', message: selected.why, line: positionOf(withLineFeeds(file.text), selected.at).line };
  }
  const byServer: Record<string, readonly string[]> = Object.create(null);
  for (const [server, { names }] of selected.lists) if (server !== EVERY_SERVER) byServer[server] = names;
  const all = selected.lists.get(EVERY_SERVER)?.names;
  return { kind: 'read', list: all ? { all, byServer } : { byServer } };
}
