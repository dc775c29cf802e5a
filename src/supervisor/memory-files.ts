// Where `--fast-start` and `--lazy` keep a server's answers between sessions: a file for each entry and client.
import { createHash } from 'node:crypto';
import { readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { pruneFolder } from '../files/prune-folder.js';
import { writeAtomically } from '../files/write-atomically.js';
import { type Environment, type Host, stateFolder } from '../model/host.js';
import { createMasker, type Masker } from '../model/mask.js';
import { isRecord, parseJson, stringsOf, valueAt } from '../model/record.js';
import { plain } from '../model/text.js';
import { toBuffer } from '../protocol/bytes.js';
import { toMessage, withId } from '../protocol/message.js';
import { parseShallow } from '../protocol/shallow-json.js';
import { type CachedAnswer, isListMethod, LISTS } from './session/list-cache.js';
import type { MemoryStore, Remembered } from './session/ports.js';
import { makePrivateFolder } from '../files/state-folders.js';
import { removeFile } from './wrapper-files.js';

const VERSION = 1;
const MAX_FILE_BYTES = 4 * 1024 * 1024;
const FOLDER_LIMITS = { maxFiles: 500, maxBytes: 64 * 1024 * 1024 };
/** Variables that a shell, a terminal or a service manager sets anew for each session. */
const PER_SESSION =
  /^(?:_|PWD|OLDPWD|SHLVL|WINDOWID|STY|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|(?:TMUX|TERM|SSH|ITERM|KITTY|WEZTERM|VSCODE)(?:_.*)?|.*_SESSION_ID)$/;
/** A client's own settings, which it passes on with the rest of its environment. */
const CLIENT_SETTING =
  /^(?:(?:CLAUDECODE|CLAUDE|CODEX|GEMINI_CLI|OPENCODE|COPILOT)(?:_.*)?|(?:ANTHROPIC|OPENAI|GOOGLE_GEMINI)_(?:BASE_URL|MODEL)|MCP_(?:TOOL_)?TIMEOUT)$/;

type StoredAnswer = { readonly method: string; readonly cursor: string | null; readonly line: string };

type MemoryFile = {
  readonly version: number;
  /** A short digest of each variable's value: enough to see a change, and too short to give the value away. */
  readonly env: Readonly<Record<string, unknown>>;
  /** Variables that have been seen to change while the server's answers did not. */
  readonly ignored: readonly string[];
  readonly usesRoots: boolean;
  readonly answers: readonly StoredAnswer[];
};

const digest = (text: string): string => createHash('sha256').update(text).digest('hex');

function digestsOf(env: Environment): Record<string, string> {
  const names = Object.keys(env).filter((name) => !PER_SESSION.test(name) && !CLIENT_SETTING.test(name));
  return Object.fromEntries(names.sort().map((name) => [name, digest(`${name}=${env[name]}`).slice(0, 4)]));
}

function isStoredAnswer(value: unknown): value is StoredAnswer {
  if (!isRecord(value)) return false;
  const { method, cursor, line } = value;
  return typeof method === 'string' && typeof line === 'string' && (cursor === null || typeof cursor === 'string');
}

/** Undefined unless the line is a reply of the shape that its method calls for. */
function parseAnswer({ method, cursor, line }: StoredAnswer): CachedAnswer | undefined {
  const reply = toMessage(parseShallow(line), [Buffer.from(`${line}\n`)], true);
  if (reply?.kind !== 'reply' || reply.id !== '0' || line.includes('\n')) return undefined;
  const result = valueAt(reply.body, 'result');
  const fits = isListMethod(method) ? Array.isArray(valueAt(result, LISTS[method].field)) : isRecord(result);
  return reply.failed || fits ? { method, cursor, failed: reply.failed, bytes: reply.bytes } : undefined;
}

function readMemoryFile(path: string): MemoryFile | undefined {
  try {
    const stats = statSync(path);
    const file = stats.isFile() && stats.size <= MAX_FILE_BYTES ? parseJson(readFileSync(path, 'utf8')) : undefined;
    if (!isRecord(file) || file.version !== VERSION) return undefined;
    const { env, answers } = file;
    if (!isRecord(env) || !Array.isArray(answers) || !answers.every(isStoredAnswer)) return undefined;
    return { version: VERSION, env, ignored: stringsOf(file.ignored), usesRoots: file.usesRoots === true, answers };
  } catch {
    return undefined;
  }
}

/**
 * The memory of one entry. A file that is missing, damaged or cannot be written only costs a normal start.
 *
 * An entry's `env` cannot be told from what the client passed on, so a change to any variable is a miss. If the server
 * then gives the same answers, that variable is ignored from then on.
 */
export class MemoryFiles implements MemoryStore {
  readonly #host: Host;
  readonly #folder: string;
  readonly #entry: string;
  readonly #env: Readonly<Record<string, string>>;
  readonly #masker: Masker;
  /** Each client's file, as it was before this session. */
  readonly #before = new Map<string, MemoryFile | undefined>();
  readonly #written = new Map<string, string>();

  /** `entry` is all that says which server this is. An answer that holds one of `secrets` is not stored. */
  constructor(host: Host, entry: unknown, secrets: readonly string[]) {
    this.#host = host;
    this.#folder = join(stateFolder(host.home), 'remembered');
    this.#entry = JSON.stringify([host.cwd, entry]);
    this.#env = digestsOf(host.env);
    this.#masker = createMasker(secrets);
  }

  recall(client: string): Remembered | undefined {
    const file = this.#read(client);
    if (!file || this.#changedVariables(file).length > 0) return undefined;
    const answers = file.answers.flatMap((answer) => parseAnswer(answer) ?? []);
    return answers.length === file.answers.length ? { usesRoots: file.usesRoots, answers } : undefined;
  }

  store(client: string, { usesRoots, answers: all }: Remembered): void {
    const lines = all.map(({ method, cursor, bytes }) => ({
      method,
      cursor,
      line: toBuffer(withId(bytes, '0')).toString().trimEnd(),
    }));
    const secret = new Set(lines.filter((answer) => this.#holdsSecret(answer)).map(({ method }) => method));
    const answers = lines.filter(({ method }) => !secret.has(method));
    const before = this.#read(client);
    const isSame = JSON.stringify(before?.answers) === JSON.stringify(answers);
    const ignored = before ? [...before.ignored, ...(isSame ? this.#changedVariables(before) : [])] : [];
    const text = JSON.stringify({ version: VERSION, env: this.#env, ignored, usesRoots, answers } satisfies MemoryFile);
    const isAllSecret = secret.size > 0 && answers.length === 0;
    if (isAllSecret || Buffer.byteLength(text) > MAX_FILE_BYTES) this.forget(client);
    else if (text !== this.#written.get(client)) this.#write(client, text);
  }

  forget(client: string): void {
    this.#written.delete(client);
    removeFile(this.#pathOf(client));
  }

  #pathOf(client: string): string {
    return join(this.#folder, `${digest(`${this.#entry}\n${client}`).slice(0, 32)}.json`);
  }

  #read(client: string): MemoryFile | undefined {
    if (this.#before.has(client)) return this.#before.get(client);
    const path = this.#pathOf(client);
    const file = readMemoryFile(path);
    this.#before.set(client, file);
    try {
      // A server that only ever sleeps is still in use, and its file must not be the first to be cleared.
      if (file) utimesSync(path, new Date(this.#host.now()), new Date(this.#host.now()));
    } catch {
      // The folder is read-only.
    }
    return file;
  }

  #changedVariables({ env, ignored }: MemoryFile): string[] {
    const names = new Set([...Object.keys(env), ...Object.keys(this.#env)]);
    return [...names].filter((name) => env[name] !== this.#env[name] && !ignored.includes(name));
  }

  /** A definition may show a made-up credential as an example, so only a resource is searched for the shape of one. */
  #holdsSecret({ method, line }: StoredAnswer): boolean {
    return (method === 'resources/list' ? this.#masker.text(line) : this.#masker.name(line)) !== plain(line);
  }

  #write(client: string, text: string): void {
    try {
      makePrivateFolder(this.#folder);
      writeAtomically(this.#pathOf(client), text);
      if (!this.#written.has(client) && !this.#read(client)) pruneFolder(this.#folder, this.#host.now(), FOLDER_LIMITS);
      this.#written.set(client, text);
    } catch {
      // A read-only or full disk costs only the next fast start.
    }
  }
}
