// The tool definitions that each server was last seen to have, as sizes and digests: a file for each name and folder.
// Wrappers and monitors share it, so that a change is noticed across restarts, and reported once. It loads no package.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Host } from '../model/host.js';
import { isRecord, parseJson, valueAt } from '../model/record.js';
import { shortHash } from '../model/short-hash.js';
import { count, oneLine } from '../model/text.js';
import type { DefinitionSummary } from '../model/tool-definition.js';
import { CALL_STORE } from './call-store.js';
import { pathsIn } from './folders.js';
import { pruneFolder } from './prune-folder.js';
import { isSafeToUse, isWritable, stateFolders } from './state-folders.js';
import { MEBIBYTE, readTextFile } from './text-file.js';
import { writeAtomically } from './write-atomically.js';

const VERSION = 1;
const FOLDER = 'definitions';
const MAX_FILE_BYTES = 4 * MEBIBYTE;
const FOLDER_LIMITS = { maxFiles: 1000, maxBytes: 16 * MEBIBYTE, maxAgeMs: CALL_STORE.maxAgeMs };
const MAX_LISTS_IN_FILE = 8;
const MAX_NAMES_IN_MESSAGE = 5;

/** The name is masked. */
export type KnownTool = DefinitionSummary & { readonly name: string };

/** A server may define its tools differently for each client, and for a probe, so each of these has a list of its own. */
export type KnownList = {
  readonly seenBy: 'wrapper' | 'monitor';
  /** For a wrapper, the name in its client's handshake. For a monitor, the server's id. */
  readonly client: string;
  readonly firstAt: number;
  readonly at: number;
  readonly tools: readonly KnownTool[];
};

export type KnownServer = { readonly server: string; readonly cwd: string; readonly lists: readonly KnownList[] };

function isKnownTool(value: unknown): value is KnownTool {
  if (!isRecord(value)) return false;
  const { name, digest, bytes, tokens } = value;
  return typeof name === 'string' && typeof digest === 'string' && Number.isFinite(bytes) && Number.isFinite(tokens);
}

function isKnownList(value: unknown): value is KnownList {
  if (!isRecord(value)) return false;
  const { seenBy, client, firstAt, at, tools } = value;
  const hasTimes = [firstAt, at].every((time) => typeof time === 'number' && !Number.isNaN(new Date(time).getTime()));
  const hasOrigin = (seenBy === 'wrapper' || seenBy === 'monitor') && typeof client === 'string';
  return hasOrigin && hasTimes && Array.isArray(tools) && tools.every(isKnownTool);
}

/** Undefined if the file is missing or damaged. A later release's file is neither read nor overwritten. */
function readKnownServer(path: string): KnownServer | 'newer' | undefined {
  const read = readTextFile(path, MAX_FILE_BYTES);
  const file = read.kind === 'text' ? parseJson(read.text) : undefined;
  if (Number(valueAt(file, 'version')) > VERSION) return 'newer';
  if (!isRecord(file)) return undefined;
  const { server, cwd, lists } = file;
  if (typeof server !== 'string' || typeof cwd !== 'string' || !Array.isArray(lists)) return undefined;
  return { server, cwd, lists: lists.filter(isKnownList) };
}

/** A failure costs only the sizes of a server that is not running, and the next comparison. */
function write(path: string, known: KnownServer, afterwards: () => void): void {
  const text = JSON.stringify({ version: VERSION, ...known });
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) return;
  try {
    writeAtomically(path, text);
    afterwards();
  } catch {
    // A read-only or full disk.
  }
}

/** The tools that differ from `before`, less the changes that another list has shown since. */
function changesIn(tools: readonly KnownTool[], before: KnownList, others: readonly KnownList[]): string[] {
  const earlier = new Map(before.tools.map((tool) => [tool.name, tool]));
  const seenSince = new Set(
    others.filter(({ at }) => at > before.at).flatMap((list) => list.tools.map(({ digest }) => digest)),
  );
  return tools.flatMap(({ name, digest, bytes }) => {
    const old = earlier.get(name);
    return !old || old.digest === digest || seenSince.has(digest) ? [] : `${name} (${old.bytes} → ${bytes} bytes)`;
  });
}

function describeChanges(changes: readonly string[]): string | undefined {
  if (changes.length === 0) return undefined;
  const more = changes.length - MAX_NAMES_IN_MESSAGE;
  const named = changes.slice(0, MAX_NAMES_IN_MESSAGE).join(', ') + (more > 0 ? ` and ${more} more` : '');
  const subject = changes.length === 1 ? 'a definition' : count(changes.length, 'definition');
  return oneLine(`${subject} changed: ${named}`, 300);
}

/** One wrapper's or monitor's view of one server's definitions. */
export class DefinitionWatch {
  readonly #host: Host;
  readonly #origin: Pick<KnownServer, 'server' | 'cwd'> & Pick<KnownList, 'seenBy' | 'client'>;
  #last: KnownList | undefined;

  constructor(host: Host, origin: Pick<KnownServer, 'server' | 'cwd'> & Pick<KnownList, 'seenBy' | 'client'>) {
    this.#host = host;
    this.#origin = origin;
  }

  /** Stores a whole list. Returns the message for an event if a definition has changed under the same name. */
  note(listed: readonly KnownTool[]): string | undefined {
    const sorted = listed.toSorted((a, b) => (`${a.name} ${a.digest}` < `${b.name} ${b.digest}` ? -1 : 1));
    const tools = sorted.filter(({ name }, at) => name !== sorted[at - 1]?.name);
    // An old and a new process of one server may run side by side. Neither reports the other's list as a change.
    if (JSON.stringify(tools) === JSON.stringify(this.#last?.tools)) return undefined;
    const { server, cwd, seenBy, client } = this.#origin;
    const at = this.#host.now();
    const folder = stateFolders(this.#host, FOLDER).find(isWritable)?.path;
    const path = folder && join(folder, `${shortHash(server)}-${shortHash(cwd)}.json`);
    const stored = path ? readKnownServer(path) : undefined;
    const lists = stored === 'newer' ? [] : (stored?.lists ?? []);
    const before = lists.find((list) => list.seenBy === seenBy && list.client === client) ?? this.#last;
    const others = lists.filter((list) => list !== before).slice(0, MAX_LISTS_IN_FILE - 1);
    this.#last = { seenBy, client, firstAt: before?.firstAt ?? at, at, tools };
    if (folder && path && stored !== 'newer')
      write(
        path,
        { server, cwd, lists: [this.#last, ...others] },
        () => !stored && pruneFolder(folder, at, FOLDER_LIMITS),
      );
    return before && describeChanges(changesIn(tools, before, others));
  }
}

/** Reads the stored lists, each file again only when it has changed. */
export class KnownDefinitions {
  readonly #host: Host;
  #files = new Map<string, { readonly stamp: string; readonly known: KnownServer | undefined }>();

  constructor(host: Host) {
    this.#host = host;
  }

  read(): KnownServer[] {
    const paths = stateFolders(this.#host, FOLDER)
      .filter(isSafeToUse)
      .flatMap(({ path }) => pathsIn(path))
      .filter((path) => path.endsWith('.json'));
    this.#files = new Map(
      paths.map((path) => {
        const stamp = stampOf(path);
        const before = this.#files.get(path);
        if (before?.stamp === stamp) return [path, before];
        const known = readKnownServer(path);
        return [path, { stamp, known: known === 'newer' ? undefined : known }];
      }),
    );
    return [...this.#files.values()].flatMap(({ known }) => known ?? []);
  }
}

function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs}`;
  } catch {
    return '';
  }
}
