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
  'crashed',
  'exited',
  'unknown',
] as const;

export type Cause = (typeof CAUSES)[number];

/** What is known about a server that ended or could not be reached. */
export type Symptoms = {
  /** Before or after the handshake. */
  readonly phase: 'start' | 'running';
  readonly code?: number | null;
  readonly signal?: string | null;
  readonly stderr?: string;
  /** An error from our own side or from a client's log, such as `spawn uvx ENOENT`. */
  readonly error?: string;
};

export type Diagnosis = {
  readonly cause: Cause;
  /** A few lower-case words that fit inside a sentence: "connection reset", "killed by SIGKILL". */
  readonly summary: string;
  /** The line of stderr or of the error that shows it. Outside text: mask it. */
  readonly evidence?: string;
  /** What to do, as a sentence. */
  readonly remedy: string;
};
