import { LimitError } from '../../model/parser-limits.js';
import { type List, type Site, settled, type Unknown, unknown, type Value } from './value.js';

type NamedList = { readonly names: readonly string[]; readonly sites: readonly Site[] };

/** The lists of a whitelist by server; `*` is the one for all servers. */
export type Shape = { readonly kind: 'lists'; readonly lists: ReadonlyMap<string, NamedList> };

/** The lists that a reference points at, and all else that the file holds. */
export type Contents = {
  readonly shape: Shape | Unknown;
  readonly root: Value;
  readonly exports?: Value;
};

export const EVERY_SERVER = '*';

const MAX_NAMES = 200_000;
const MAX_CHARACTERS = 8_000_000;

/** Keys that hold the list itself. Any other key is a server's name. */
const LIST_KEY =
  /^(?:\*|tools|(?:tool[-_]?)?(?:white|allow)[-_]?list|allow(?:ed)?|(?:allowed|enabled|essential|include)[-_]?tools)$/i;
const SERVERS_KEY = /^(?:mcp[-_]?)?servers$/i;
const REMARK_KEY = /^(?:\$schema|version|name|description|[$_]?comment|\/\/)$/;
/** Taken for a server's name, such a key would leave every real server unchecked. */
const DENIAL_KEY = /^(?:deny|denied|block|black|disallow|disabled|exclude)(?:ed|d)?(?:[-_]?(?:list|tools))?$/i;

class Refusal extends Error {
  constructor(readonly reason: Unknown) {
    super(reason.why);
  }
}

function known(value: Value): Exclude<Value, Unknown> {
  const found = settled(value);
  if (found.kind === 'unknown') throw new Refusal(found);
  return found;
}

/** Counts a name once for each server that gets it, since aliases and constants let a small file give very many. */
class Size {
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

function namesOf(list: List, size: Size): string[] {
  const names = new Set<string>();
  const lists = new Set([list]);
  for (const { items } of lists) {
    for (const item of items.map(known)) {
      // A saved tools/list answer has objects with a name; a YAML alias puts one list inside another.
      const name = item.kind === 'map' ? item.entries.get('name') : item;
      const entry = name && known(name);
      if (entry?.kind === 'text') {
        if (!names.has(entry.text)) size.add(entry.text);
        names.add(entry.text);
      } else if (entry?.kind === 'list') lists.add(entry);
      else throw new Refusal(unknown(list.sites[0]?.from, 'an entry of this list is not a tool name'));
    }
  }
  return [...names];
}

function listOf(value: Value, what: string, size: Size): NamedList {
  const found = known(value);
  if (found.kind === 'list') return { names: namesOf(found, size), sites: found.sites };
  if (found.kind === 'text') throw new Refusal(unknown(found.at, `${what} is one string, not a list of tool names`));
  const [inner, second] = [...found.entries].filter(([key]) => LIST_KEY.test(key));
  if (inner && !second && settled(inner[1]).kind !== 'map') return listOf(inner[1], what, size);
  throw new Refusal(unknown(undefined, `${what} holds no list of tool names. Point at one with FILE#KEY.KEY`));
}

function listsOf(root: Value, what: string): Map<string, NamedList> {
  const found = known(root);
  const size = new Size();
  if (found.kind !== 'map') return new Map([[EVERY_SERVER, listOf(found, what, size)]]);
  const lists = new Map<string, NamedList>();
  const add = (server: string, key: string, value: Value): void => {
    if (lists.has(server))
      throw new Refusal(
        unknown(undefined, `"${key}" is a second list for the same servers. Point at one with FILE#KEY`),
      );
    lists.set(server, listOf(value, `"${key}"`, size));
  };
  for (const [key, entry] of found.entries) {
    const value = settled(entry);
    if (REMARK_KEY.test(key) && entry.kind !== 'list' && entry.kind !== 'map') continue;
    if (DENIAL_KEY.test(key))
      throw new Refusal(unknown(undefined, `"${key}" lists tools to leave out. Point at the whitelist with FILE#KEY`));
    if (value.kind === 'map' && (SERVERS_KEY.test(key) || LIST_KEY.test(key)))
      for (const [server, list] of value.entries) add(server, server, list);
    else add(LIST_KEY.test(key) ? EVERY_SERVER : key, key, value);
  }
  if (lists.size === 0) throw new Refusal(unknown(undefined, `${what} holds no list of tool names`));
  return lists;
}

/** Follows `a.b.c`. A key may have dots of its own. */
function select(root: Value, path: string): Value {
  const found = known(root);
  const keys = found.kind === 'map' ? found.entries : new Map<string, Value>();
  const whole = keys.get(path);
  if (whole) return whole;
  for (const [key, value] of keys) if (path.startsWith(`${key}.`)) return select(value, path.slice(key.length + 1));
  const lists = [...keys].filter(([, { kind }]) => kind === 'list' || kind === 'map').map(([key]) => key);
  throw new Refusal(
    unknown(undefined, `it has no ${path}${lists.length > 0 ? `; it has ${lists.slice(0, 8).join(', ')}` : ''}`),
  );
}

/** Reads a value, or the part of it that `name` points at, as one list or one for each server. */
export function shapeOf(root: Value, name: string | undefined): Shape | Unknown {
  try {
    return { kind: 'lists', lists: listsOf(name === undefined ? root : select(root, name), name ?? 'it') };
  } catch (error) {
    if (error instanceof Refusal) return error.reason;
    throw error;
  }
}
