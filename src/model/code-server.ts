import type { ProcessRow } from './process.js';
import { commandLine } from './text.js';

/** A server that a program gave its agent in code, as far as logs, journals and the process table show it. Not masked. */
export type CodeServer = { readonly name: string } & (
  | {
      readonly transport: 'stdio';
      /** The command line, from the process table. Empty if its process ended before we looked. */
      readonly words: readonly string[];
      /** The agent's children that run it. */
      readonly processes: readonly ProcessRow[];
      /** It is connected, and `words` are exactly those of a server that runs in the agent's folder. */
      readonly isExact?: boolean;
    }
  | {
      readonly transport: 'http' | 'sse';
      /** Empty if the log does not have it. */
      readonly url: string;
      /** The log shows the whole URL, and that the program adds no header, so a probe can do as the agent does. */
      readonly isComplete: boolean;
    }
  /** It runs inside the program, and has no process of its own. */
  | { readonly transport: 'in-process' }
);

/** What a program puts before a server's command in order to wrap it. */
export function wrapPrefix(name: string): string {
  return commandLine(['mcptether', 'wrap', '--name', name, '--']);
}

/** Whether two names may be one server's. A log's folder has `-` for all that is not a letter or a digit. */
export function isSameServerName(a: string, b: string): boolean {
  const loose = (name: string): string => name.replace(/[^a-zA-Z0-9]/g, '-');
  return loose(a) === loose(b);
}
