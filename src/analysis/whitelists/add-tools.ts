// Adding tool names to a whitelist file. The edited text is parsed again, and accepted only if just that list changed.
import { dirname, relative } from 'node:path';
import { positionOf } from '../../files/text-file.js';
import { changedLists } from './every-list.js';
import { insertNames } from './insertion.js';
import { formatOf } from './list-parser.js';
import { parseList } from './parse-list.js';
import type { ListReference } from './reference.js';
import { EVERY_SERVER, type ListsByServer, literalsIn } from './select-lists.js';

type AddToolsResult =
  { readonly kind: 'edited'; readonly text: string } | { readonly kind: 'refused'; readonly reason: string };

type Qualify = (tool: string) => readonly string[];

/** A server chooses its tools' names. None may become a glob, or break out of its quotes into the launcher's code. */
const SAFE_NAME = /^[\p{L}\p{N}_.:/@+ -]+$/u;
/** A dummy tool name, to find the prefix that the client puts before a name. */
const MARKER = 'marker0tool';

/** Spells a name as most of the list does: bare, or in one of the client's qualified forms. */
function nameStyleOf(entries: readonly string[], qualify: Qualify): (tool: string) => string {
  const prefixes = qualify(MARKER).map((name) => (name.endsWith(MARKER) ? name.slice(0, -MARKER.length) : ''));
  // Other servers' entries show the style too.
  const votes = prefixes.map((prefix) => {
    const start = prefix.startsWith('mcp__') ? 'mcp__' : prefix;
    return start ? entries.filter((entry) => entry.startsWith(start)).length : 0;
  });
  const most = Math.max(0, ...votes);
  // Built-in tools such as `Bash` are bare in any list, so they say nothing.
  const bare = entries.filter((entry) => !/^[A-Z]/.test(entry)).length - most;
  return (tool) => (most > 0 && most >= bare ? (qualify(tool)[votes.indexOf(most)] ?? tool) : tool);
}

function differsOnlyBy(before: ListsByServer, after: ListsByServer, key: string, added: readonly string[]): boolean {
  return (
    before.lists.size === after.lists.size &&
    [...before.lists].every(([server, { names }]) => {
      const wanted = new Set(server === key ? [...names, ...added] : names);
      const found = after.lists.get(server)?.names;
      return found?.length === wanted.size && found.every((name) => wanted.has(name));
    })
  );
}

/** The file's text with tools added to this server's list, or else to the list for all servers. */
export async function addTools(
  text: string,
  reference: ListReference,
  server: string,
  names: readonly string[],
  qualify: Qualify,
): Promise<AddToolsResult> {
  const refused = (reason: string): AddToolsResult => ({ kind: 'refused', reason });
  const before = await parseList(text, reference, { forEdit: true });
  const nearby = (file: string): string => relative(dirname(reference.file), file);
  if (before.kind === 'unknown') {
    const { at, why, file = reference.file } = before;
    if (file !== reference.file) return refused(`${nearby(file)}: ${why}`);
    return refused(at === undefined ? why : `line ${positionOf(text, at).line}: ${why}`);
  }
  const key = before.lists.has(server) ? server : EVERY_SERVER;
  const target = before.lists.get(key);
  if (!target) return refused(`it has no list for ${server}`);

  const present = new Set(target.names);
  const added = [...new Set(names.map(nameStyleOf(target.names, qualify)))].filter((name) => !present.has(name));
  const unsafe = added.find((name) => !SAFE_NAME.test(name));
  if (unsafe !== undefined)
    return refused(`the name ${JSON.stringify(unsafe)} has characters that are not safe to write there`);
  if (added.length === 0) return { kind: 'edited', text };
  const literals = literalsIn(target, reference.file);
  if (literals.length === 0) {
    const others = target.files.filter((file) => file !== reference.file).map(nearby);
    const where = others.length > 0 ? ` (in ${others.join(', ')})` : '';
    const isSource = target.files.length > 0;
    return refused(
      isSource
        ? `the list is built from other values${where}, so add the names to one of those`
        : 'the list is one string or a union of lists, so add the names by hand',
    );
  }

  let reason = 'adding the names would not give just that list: a later line removes them, or another server shares it';
  for (const literal of literals.slice(0, 20)) {
    const edited = insertNames(text, literal, formatOf(text, reference.file), added);
    const after = await parseList(edited, reference, { forEdit: true });
    if (after.kind !== 'lists' || !differsOnlyBy(before, after, key, added)) continue;
    const changed = changedLists(before.everyList ?? new Map(), after.everyList ?? new Map());
    if (changed.length <= 1) return { kind: 'edited', text: edited };
    reason = `adding the names would change more than one list (${changed.slice(0, 8).join(', ')}), so add them by hand where you want them`;
  }
  return refused(reason);
}
