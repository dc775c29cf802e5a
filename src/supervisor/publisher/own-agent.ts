// What a wrapper can tell of its agent by itself. It may be the only witness, and the agent will be gone when asked about.
import { basename, join, resolve } from 'node:path';
import { optionValues } from '../../clients/shared/command-line.js';
import { isFolder, realPath } from '../../files/folders.js';
import { readTextFile } from '../../files/text-file.js';
import type { ClientId } from '../../model/client.js';
import { clientNamed } from '../../model/client-names.js';
import type { EventOrigin } from '../../model/history.js';
import type { Host } from '../../model/host.js';
import { LAUNCHER, SHELL } from '../../model/launchers.js';
import { processKey } from '../../model/process.js';
import { parseJson, textAt, valueAt } from '../../model/record.js';
import { oneLine } from '../../model/text.js';
import { processControlOf } from '../../os/process-control.js';

const MAX_LAUNCHERS = 4;
const MAX_SESSION_BYTES = 64 * 1024;
/**
 * These run in their project, wherever an entry's `cwd` puts the server, unless one of their flags names another folder.
 * Other clients may serve any folder from one process.
 */
const FOLDER_FLAGS: Partial<Record<ClientId, readonly string[]>> = {
  'gemini-cli': [],
  'qwen-code': [],
  opencode: [],
  'copilot-cli': [],
  codex: ['-C', '--cd'],
  cline: ['-c', '--cwd'],
};
/** Marks a process of Codex or Cline that holds the sessions of many folders. */
const SERVES_MANY = /^(?:app-server|mcp-server|--cline-hub-daemon|--acp)$/;

type ClaudeSession = { readonly sessionId?: string; readonly project?: string };

/** The nearest process above us that is no shell or launcher. */
function findAgentPid(host: Host): number {
  const os = processControlOf(host);
  let pid = process.ppid;
  for (let skipped = 0; skipped < MAX_LAUNCHERS; skipped += 1) {
    const found = os.lookUp(pid);
    const program = basename(found?.program ?? '');
    const above = SHELL.test(program) || LAUNCHER.test(program) ? found?.parentPid : undefined;
    if (above === undefined || above <= 1) break;
    pid = above;
  }
  return pid;
}

function findProject(host: Host, pid: number, client: ClientId, flags: readonly string[]): string | undefined {
  const os = processControlOf(host);
  const folder = os.workingFoldersSync([pid]).get(pid);
  if (flags.length === 0 || folder === undefined) return folder;
  const argv = os.argvOf(pid);
  // An extension gives the same name in its handshake as the command does.
  const isCommand = argv.slice(0, 2).some((word) => basename(word).includes(client));
  if (!isCommand || argv.some((word) => SERVES_MANY.test(word))) return undefined;
  const named = resolve(folder, optionValues(argv, ...flags).at(-1) ?? '.');
  return isFolder(named) ? realPath(named) : undefined;
}

export class OwnAgent {
  readonly #host: Host;
  readonly #pid: number;
  readonly #startKey: string | undefined;
  #project: { readonly folder: string | undefined } | undefined;
  #session: ClaudeSession | undefined;

  constructor(host: Host) {
    const { fastLookups } = processControlOf(host);
    this.#host = host;
    this.#pid = findAgentPid(host);
    this.#startKey = fastLookups?.startKey(this.#pid);
  }

  /** `clientName` is from the handshake, if there has been one. */
  describe(clientName: string | undefined): EventOrigin {
    const { env, cwd } = this.#host;
    // Read each time, since `/clear` changes the session. The file is gone by the time that the agent leaves.
    this.#session = this.#readSession() ?? this.#session;
    const client = this.#session ? 'claude-code' : clientNamed(clientName);
    // Another client that Claude Code started has inherited these variables.
    const inherited = (client ?? 'claude-code') === 'claude-code' ? env : {};
    const sessionId = this.#session?.sessionId ?? inherited.CLAUDE_CODE_SESSION_ID;
    const project = this.#session?.project ?? inherited.CLAUDE_PROJECT_DIR ?? (client && this.#projectOf(client));
    return {
      agentPid: this.#pid,
      agentKey: this.#startKey && processKey({ pid: this.#pid, startKey: this.#startKey }),
      sessionId: sessionId && oneLine(sessionId),
      project: oneLine(project || cwd, Infinity),
      client: client ?? (clientName === undefined ? undefined : 'other'),
    };
  }

  #projectOf(client: ClientId): string | undefined {
    const flags = FOLDER_FLAGS[client];
    return flags && (this.#project ??= { folder: findProject(this.#host, this.#pid, client, flags) }).folder;
  }

  /** Claude Code records each running session in `sessions/<pid>.json`. */
  #readSession(): ClaudeSession | undefined {
    const { env, home, cwd } = this.#host;
    const folder = env.CLAUDE_CONFIG_DIR ? resolve(cwd, env.CLAUDE_CONFIG_DIR) : join(home, '.claude');
    const file = readTextFile(join(folder, 'sessions', `${this.#pid}.json`), MAX_SESSION_BYTES);
    const session = file.kind === 'text' ? parseJson(file.text) : undefined;
    // A killed client leaves its file behind, and the pid may have been reused.
    const recordedStart = textAt(session, 'procStart');
    const isStale =
      this.#startKey !== undefined && /^\d+$/.test(recordedStart ?? '') && recordedStart !== this.#startKey;
    if (valueAt(session, 'pid') !== this.#pid || isStale) return undefined;
    return { sessionId: textAt(session, 'sessionId'), project: textAt(session, 'cwd') };
  }
}
