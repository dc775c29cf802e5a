// Finding the lists of tool names in a parsed whitelist file, and which server each is for.
import { LimitError } from '../../files/parser-limits.js';
import { namesInString } from './list-string.js';
import {
  type ListValue,
  type ListLiteral,
  type MapValue,
  unlessInvalidated,
  type UnknownValue,
  unknown,
  type StaticValue,
} from './value.js';

type NamedList = {
  readonly names: readonly string[];
  readonly literals: readonly ListLiteral[];
  /** The source files in which the names are written. */
  readonly files: readonly string[];
};

/** The lists of a whitelist by server; `*` is the one for all servers. */
export type ListsByServer = { readonly kind: 'lists'; readonly lists: ReadonlyMap<string, NamedList> };

/** `selected` is what `FILE#NAME` points at. `root` and `exports` are everything that the file holds. */
export type WhitelistContents = {
  readonly selected: ListsByServer | UnknownValue;
  readonly root: StaticValue;
  readonly exports?: StaticValue;
  /** The other files that were read. */
  readonly imported?: readonly string[];
};

export const EVERY_SERVER = '*';

/** Where a name can be added to the list without editing another file. */
export const literalsIn = ({ literals }: NamedList, file: string): ListLiteral[] =>
  literals.filter((literal) => (literal.file ?? file) === file);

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

function namesOf(list: ListValue, size: SizeCounter): Pick<NamedList, 'names' | 'files'> {
  const names = new Set<string>();
  const files = new Set<string>();
  const lists = new Set([list]);
  for (const { items } of lists) {
    for (const item of items.map(requireKnown)) {
      // A saved tools/list answer has objects with a name; a YAML alias puts one list inside another.
      const name = item.kind === 'map' ? item.entries.get('name') : item;
      const entry = name && requireKnown(name);
      if (entry?.kind === 'text') {
        if (!names.has(entry.text)) size.add(entry.text);
        names.add(entry.text);
        if (entry.file) files.add(entry.file);
      } else if (entry?.kind === 'list') lists.add(entry);
      else
        throw new UnreadableListError({
          ...unknown(list.literals[0]?.from, 'an entry of this list is not a tool name'),
          file: list.literals[0]?.file,
        });
    }
  }
  return { names: [...names], files: [...files] };
}

function listOf(value: StaticValue, what: string, size: SizeCounter): NamedList {
  const found = requireKnown(value);
  if (found.kind === 'list') return { ...namesOf(found, size), literals: found.literals };
  if (found.kind === 'text')
    throw new UnreadableListError({
      ...unknown(found.at, `${what} is one string, not a list of tool names`),
      file: found.file,
    });
  const [inner, second] = [...found.entries].filter(([key]) => LIST_KEY.test(key));
  if (inner && !second && unlessInvalidated(inner[1]).kind !== 'map') return listOf(inner[1], what, size);
  throw new UnreadableListError(
    unknown(undefined, `${what} holds no list of tool names. Point at one with FILE#KEY.KEY`),
  );
}

/** A mapping's entries, without those that only describe the file. */
function entriesWithLists({ entries }: MapValue): [string, StaticValue][] {
  const denial = [...entries.keys()].find((key) => DENIAL_KEY.test(key));
  if (denial !== undefined)
    throw new UnreadableListError(
      unknown(undefined, `"${denial}" lists tools to leave out. Point at the whitelist with FILE#KEY`),
    );
  return [...entries].filter(([key, { kind }]) => !METADATA_KEY.test(key) || kind === 'list' || kind === 'map');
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
  for (const [key, entry] of entriesWithLists(found)) {
    const value = unlessInvalidated(entry);
    if (value.kind === 'map' && (SERVERS_KEY.test(key) || LIST_KEY.test(key)))
      for (const [server, list] of value.entries) add(server, server, list);
    else add(LIST_KEY.test(key) ? EVERY_SERVER : key, key, value);
  }
  if (lists.size === 0) throw new UnreadableListError(unknown(undefined, `${what} holds no list of tool names`));
  return lists;
}

class MissingKeyError extends UnreadableListError {}

/** What a path leads to. `isUnion` says that a `*` in it stood for several keys. */
type Selection = { readonly values: readonly StaticValue[]; readonly isUnion: boolean };

function selectFromEach(holder: ListValue | MapValue, rest: string): Selection {
  const isLast = rest === '';
  const branches =
    holder.kind === 'list'
      ? holder.items
      : (isLast ? entriesWithLists(holder) : [...holder.entries]).map(([, value]) => value);
  const values = branches.flatMap((branch) => {
    try {
      return isLast ? branch : select(branch, rest).values;
    } catch (error) {
      // Not every step of a workflow has a list.
      if (error instanceof MissingKeyError) return [];
      throw error;
    }
  });
  if (values.length === 0)
    throw new MissingKeyError(unknown(undefined, `nothing in it matches *${rest && `.${rest}`}`));
  return { values, isUnion: true };
}

/** Follows `a.b.0.c`. A key may have dots of its own, and `*` is every key unless one has that name. */
function select(root: StaticValue, path: string): Selection {
  const found = requireKnown(root);
  const keys =
    found.kind === 'map'
      ? found.entries
      : new Map(found.kind === 'list' ? found.items.map((item, at) => [`${at}`, item]) : []);
  const whole = keys.get(path);
  if (whole) return { values: [whole], isUnion: false };
  for (const [key, value] of keys) if (path.startsWith(`${key}.`)) return select(value, path.slice(key.length + 1));
  if (found.kind !== 'text' && /^\*(?:\.|$)/.test(path)) return selectFromEach(found, path.slice(2));
  const lists = [...keys].filter(([, { kind }]) => kind === 'list' || kind === 'map').map(([key]) => key);
  throw new MissingKeyError(
    unknown(undefined, `it has no ${path}${lists.length > 0 ? `; it has ${lists.slice(0, 8).join(', ')}` : ''}`),
  );
}

function selectedLists(root: StaticValue, name: string, splitStrings: boolean): Map<string, NamedList> {
  const { values, isUnion } = select(root, name);
  const lists = values.map((value) => (splitStrings && value.kind === 'text' ? namesInString(value) : value));
  if (!isUnion && lists[0]) return listsOf(lists[0], name);
  const size = new SizeCounter();
  const parts = lists.map((value) => listOf(value, `a part of ${name}`, size));
  const merged = (key: 'names' | 'files'): string[] => [...new Set(parts.flatMap((part) => part[key]))];
  return new Map([[EVERY_SERVER, { names: merged('names'), files: merged('files'), literals: [] }]]);
}

/**
 * Reads a value, or the part of it that `name` points at, as one list or one for each server. With `splitStrings`, that
 * part may be a string of names. In source code, a string is more likely a tuple that lacks its comma.
 */
export function selectLists(
  root: StaticValue,
  name: string | undefined,
  { splitStrings = false } = {},
): ListsByServer | UnknownValue {
  try {
    return { kind: 'lists', lists: name === undefined ? listsOf(root, 'it') : selectedLists(root, name, splitStrings) };
  } catch (error) {
    if (error instanceof UnreadableListError) return error.reason;
    throw error;
  }
}
