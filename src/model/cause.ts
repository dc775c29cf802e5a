/** Why a server ended or could not be reached. These names are stored in snapshots and journals. */
export const CAUSES = [
  'broken-pipe',
  'connection-reset',
  'out-of-memory',
  'killed',
  'missing-command',
  'missing-module',
  'corrupt-npx-cache',
  'port-or-lock',
  'stdout-noise',
  'startup-timeout',
  'session-expired',
  'connection-refused',
  'tls',
  'login-needed',
  'hung',
  'protocol',
  'syntax-error',
  'wrong-runtime',
  'missing-variable',
  'not-permitted',
  'wrong-transport',
  'token-rejected',
  'http-error',
  'crashed',
  'exited',
  'unknown',
] as const;

export type Cause = (typeof CAUSES)[number];

/** When a line of stderr was written. `survived`: the server went on answering afterwards. */
export type LineTime = { readonly ageMs: number; readonly survived: boolean };

/** An entry's command, as it is on disk. */
export type CommandFacts = {
  /** As the entry has it. */
  readonly word: string;
  /** The executable file that it resolves to. */
  readonly file?: string;
  readonly firstLine?: string;
  readonly isFolder?: boolean;
};

/** What is known about a server that ended or could not be reached. */
export type Symptoms = {
  /** Before or after the handshake. */
  readonly phase: 'start' | 'running';
  readonly code?: number | null;
  readonly signal?: string | null;
  readonly stderr?: string;
  /** One for each of the last lines of `stderr`. Without them, every line counts as written at the failure. */
  readonly stderrTimes?: readonly LineTime[];
  readonly command?: CommandFacts;
  /** The server is reached over HTTP. */
  readonly isRemote?: boolean;
  /** An error from our own side or from a client's log, such as `spawn uvx ENOENT`. */
  readonly error?: string;
};

export type Diagnosis = {
  readonly cause: Cause;
  /** A few lower-case words that fit inside a sentence: "connection reset", "killed by SIGKILL". */
  readonly summary: string;
  /** The lines of stderr or of the error that show it. Outside text: mask it. */
  readonly evidence?: string;
  /** What to do, as a sentence. */
  readonly remedy: string;
};
