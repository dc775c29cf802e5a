// Finding the lists of tool names in a parsed whitelist file, and which server each is for.
import { LimitError } from '../../files/parser-limits.js';
import {
  type ListValue,
  type ListLiteral,
  unlessInvalidated,
  type UnknownValue,
  unknown,
  type StaticValue,
} from './value.js';

type NamedList = { readonly names: readonly string[]; readonly literals: readonly ListLiteral[] };

/** The lists of a whitelist by server; `*` is the one for all servers. */
export type ListsByServer = { readonly kind: 'lists'; readonly lists: ReadonlyMap<string, NamedList> };

/** `selected` is what `FILE#NAME` points at. `root` and `exports` are everything that the file holds. */
export type WhitelistContents = {
  readonly selected: ListsByServer | UnknownValue;
  readonly root: StaticValue;
  readonly exports?: StaticValue;
};

export const EVERY_SERVER = '*';

const MAX_NAMES = 200_000;
const MAX_CHARACTERS = 8_000_000;

/** Keys that hold the list itself. Any other key is a server's name. */
const LIST_KEY =
  /^(?:\*|tools|(?:tool[-_]?)?(?:white|allow)[-_]?list|allow(?:ed)?|(?:allowed|enabled|essential|include)[-_]?tools)$/i;
const SERVERS_KEY = /^(?:mcp[-_]?)?servers$/i;
const METADATA_KEY = /^(?:\$schema|version|name|description|[$_]?comment|\/\/)$/;
/** The keys of a deny list. They are refused: read as a server's name, one would leave every real server unchecked. */
const DENIAL_KEY = /^(?:deny|denied|block|black|disallow|disabled|exclude)(?:ed|d)?(?:[-_]?(?:list|tools))?$/i;

class UnreadableListError extends Error {
  constructor(readonly reason: UnknownValue) {
    super(reason.why);
  }
}

function requireKnown(value: StaticValue): Exclude<StaticValue, UnknownValue> {
  const found = unlessInvalidated(value);
  if (found.kind === 'unknown') throw new UnreadableListError(found);
  return found;
}

/**
 * Enforces the size limits. A name counts once for each server that gets it, since aliases and constants let a small
 * file expand to very many.
 */
class SizeCounter {
  #names = 0;
  #characters = 0;

  add(name: string): void {
    this.#names += 1;
    this.#characters += name.length;
    if (this.#names > MAX_NAMES) throw new LimitError('it has too many names', MAX_NAMES.toLocaleString('en'));
    if (this.#characters > MAX_CHARACTERS)
      throw new LimitError('its names are too long', `${MAX_CHARACTERS.toLocaleString('en')} characters in all`);
  }
}

function namesOf(list: ListValue, size: SizeCounter): string[] {
  const names = new Set<string>();
  const lists = new Set([list]);
  for (const { items } of lists) {
    for (const item of items.map(requireKnown)) {
      // A saved tools/list answer has objects with a name; a YAML alias puts one list inside another.
      const name = item.kind === 'map' ? item.entries.get('name') : item;
      const entry = name && requireKnown(name);
      if (entry?.kind === 'text') {
        if (!names.has(entry.text)) size.add(entry.text);
        names.add(entry.text);
      } else if (entry?.kind === 'list') lists.add(entry);
      else throw new UnreadableListError(unknown(list.literals[0]?.from, 'an entry of this list is not a tool name'));
    }
  }
  return [...names];
}

function listOf(value: StaticValue, what: string, size: SizeCounter): NamedList {
  const found = requireKnown(value);
  if (found.kind === 'list') return { names: namesOf(found, size), literals: found.literals };
  if (found.kind === 'text')
    throw new UnreadableListError(unknown(found.at, `${what} is one string, not a list of tool names`));
  const [inner, second] = [...found.entries].filter(([key]) => LIST_KEY.test(key));
  if (inner && !second && unlessInvalidated(inner[1]).kind !== 'map') return listOf(inner[1], what, size);
  throw new UnreadableListError(
    unknown(undefined, `${what} holds no list of tool names. Point at one with FILE#KEY.KEY`),
  );
}

function listsOf(root: StaticValue, what: string): Map<string, NamedList> {
  const found = requireKnown(root);
  const size = new SizeCounter();
  if (found.kind !== 'map') return new Map([[EVERY_SERVER, listOf(found, what, size)]]);
  const lists = new Map<string, NamedList>();
  const add = (server: string, key: string, value: StaticValue): void => {
    if (lists.has(server))
      throw new UnreadableListError(
        unknown(undefined, `"${key}" is a second list for the same servers. Point at one with FILE#KEY`),
      );
    lists.set(server, listOf(value, `"${key}"`, size));
  };
  for (const [key, entry] of found.entries) {
    const value = unlessInvalidated(entry);
    if (METADATA_KEY.test(key) && entry.kind !== 'list' && entry.kind !== 'map') continue;
    if (DENIAL_KEY.test(key))
      throw new UnreadableListError(
        unknown(undefined, `"${key}" lists tools to leave out. Point at the whitelist with FILE#KEY`),
      );
    if (value.kind === 'map' && (SERVERS_KEY.test(key) || LIST_KEY.test(key)))
      for (const [server, list] of value.entries) add(server, server, list);
    else add(LIST_KEY.test(key) ? EVERY_SERVER : key, key, value);
  }
  if (lists.size === 0) throw new UnreadableListError(unknown(undefined, `${what} holds no list of tool names`));
  return lists;
}

/** Follows `a.b.c`. A key may have dots of its own. */
function select(root: StaticValue, path: string): StaticValue {
  const found = requireKnown(root);
  const keys = found.kind === 'map' ? found.entries : new Map<string, StaticValue>();
  const whole = keys.get(path);
  if (whole) return whole;
  for (const [key, value] of keys) if (path.startsWith(`${key}.`)) return select(value, path.slice(key.length + 1));
  const lists = [...keys].filter(([, { kind }]) => kind === 'list' || kind === 'map').map(([key]) => key);
  throw new UnreadableListError(
    unknown(undefined, `it has no ${path}${lists.length > 0 ? `; it has ${lists.slice(0, 8).join(', ')}` : ''}`),
  );
}

/** Reads a value, or the part of it that `name` points at, as one list or one for each server. */
export function selectLists(root: StaticValue, name: string | undefined): ListsByServer | UnknownValue {
  try {
    return { kind: 'lists', lists: listsOf(name === undefined ? root : select(root, name), name ?? 'it') };
  } catch (error) {
    if (error instanceof UnreadableListError) return error.reason;
    throw error;
  }
}
