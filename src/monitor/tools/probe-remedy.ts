// A failed probe's remedy, with the ways in which its start differed from the user's own in this terminal.
import { basename } from 'node:path';
import { findCommand } from '../../files/find-command.js';
import { realPath } from '../../files/folders.js';
import { inspectCommand } from '../../files/inspect-command.js';
import type { Cause } from '../../model/cause.js';
import type { Environment } from '../../model/host.js';
import type { StdioLaunch } from '../../model/launch.js';
import type { ProbeFailure } from '../../probe/types.js';
import type { ProbeTarget } from './target.js';

const RUNTIME = /^(?:node|bun|deno|python[\d.]*|ruby|java)$/;
/** The causes that another version of the runtime often has. */
const RUNTIME_CAUSES: readonly Cause[] = ['wrong-runtime', 'syntax-error', 'missing-module'];
/** The causes that say little, so that another folder, runtime or variable may be behind them. */
const OPEN_CAUSES: readonly Cause[] = ['crashed', 'exited', 'startup-timeout', 'unknown'];
const FOLDER_CAUSES: readonly Cause[] = [...OPEN_CAUSES, 'missing-module', 'missing-command', 'missing-variable'];

/** The runtime is the command itself, or what its `#!` line names, as for npx. */
function otherRuntime(launch: StdioLaunch, shell: Environment): string | undefined {
  const { firstLine = '' } = inspectCommand(launch);
  const script = /^#! *(?:\S*\/env +(?:-\S+ +)*)?(\S+)/.exec(firstLine)?.[1];
  const command = [launch.command, script].find((word) => word && RUNTIME.test(basename(word)));
  if (!command) return undefined;
  const name = basename(command);
  const theirs = findCommand({ ...launch, command });
  const ours = findCommand({ command: name, cwd: launch.cwd, env: {}, inherited: shell });
  if (!theirs || !ours || theirs === ours) return undefined;
  // A virtualenv's python is a link to the system's, and has other packages.
  if (!name.startsWith('python') && realPath(theirs) === realPath(ours)) return undefined;
  return `The client runs it with ${theirs}, while your shell's ${name} is ${ours}: if it works in your shell, use that one in the entry.`;
}

/** A variable that the text names, which the shell has and the server does not get. */
function withheldVariable(text: string, launch: StdioLaunch, shell: Environment): string | undefined {
  const given = { ...launch.inherited, ...launch.env };
  const name = text.match(/\b[A-Z][A-Z\d]*_[A-Z\d_]+\b/g)?.find((word) => shell[word] && given[word] === undefined);
  return name && `Your shell has ${name}, but this client does not pass it on: set it in the entry.`;
}

/** The likeliest advice comes first. Not masked. */
export function probeRemedy(
  { diagnosis, stderr }: ProbeFailure,
  { launch, away }: ProbeTarget,
  shell: Environment,
): string {
  const { cause, evidence = '', remedy } = diagnosis;
  if (launch.transport !== 'stdio') return remedy;
  const isOpen = OPEN_CAUSES.includes(cause);
  const variable = withheldVariable(evidence, launch, shell);
  const runtime = otherRuntime(launch, shell);
  return [
    variable,
    RUNTIME_CAUSES.includes(cause) && runtime,
    !(variable && cause === 'missing-variable') && remedy,
    isOpen && !variable && withheldVariable(stderr, launch, shell),
    isOpen && runtime,
    away &&
      FOLDER_CAUSES.includes(cause) &&
      'It was started in your home folder, since this one is not trusted: if it needs this one, try --trust-project.',
  ]
    .filter(Boolean)
    .join(' ');
}
