import type { Environment } from './host.js';

/** How to reach a server, with every variable expanded. Holds secrets: it never enters a snapshot or a journal. */
export type Launch = StdioLaunch | RemoteLaunch;

export type StdioLaunch = {
  readonly transport: 'stdio';
  readonly command: string;
  readonly args: readonly string[];
  /** The entry's own variables. They override `inherited`. */
  readonly env: Readonly<Record<string, string>>;
  /** What this client passes on from its own environment. */
  readonly inherited: Environment;
  readonly cwd: string;
};

/** A shell script that prints a JSON object of further headers. */
export type HeaderCommand = Pick<StdioLaunch, 'env' | 'inherited' | 'cwd'> & { readonly script: string };

export type RemoteLaunch = {
  readonly transport: 'http' | 'sse';
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly headerCommand?: HeaderCommand;
};

/** A remote server as `wrap --url` is given it. Its headers are named here, and their values are found at run time. */
export type RemoteSource = {
  readonly url: string;
  /** The variable that holds each header's value, by the header's name. */
  readonly headerEnv: Readonly<Record<string, string>>;
  /** A shell command that prints a JSON object of headers. */
  readonly headerCommand?: string;
};

/** Whether a `command` has its arguments in it too, as opposed to being a path with a space. */
export function isWholeLine(command: string): boolean {
  return /^[^/\s]+\s|\s-/.test(command);
}

/** Set for a drilled launch. It tells a `wrap` inside a script to step aside. */
export const DRILL_VARIABLE = 'MCPTETHER_DRILL';
