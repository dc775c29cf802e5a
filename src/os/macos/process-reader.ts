import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Host } from '../../model/host.js';
import type { ProcessRow } from '../../model/process.js';
import { splitCommandLine } from '../command-line.js';
import type { ProcessReader } from '../types.js';
import { listUserProcesses, type PsEntry, readFirstArguments } from './ps.js';

/** What `ps` shows when it cannot read the arguments, as while a process exits: the short name in brackets. */
const UNREADABLE = /^\((.+)\)$/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;

type ListedProcess = PsEntry & Pick<ProcessRow, 'argv'>;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Whether the program's path may go on after a space, or the line may be a title with environment strings after it. */
function isUnclear([program = '', ...args]: readonly string[]): boolean {
  if (!program.startsWith('/')) return args.some((word) => ASSIGNMENT.test(word));
  return args.length > 0 && !/^[-/]./.test(args[0] ?? '') && !isFile(program);
}

/** The arguments of `command`, given the first of them. */
function argumentsAfter(first: string, command: string): string[] {
  const rest = command.slice(first.length);
  if (first.startsWith('/') && !/ [-/]\S/.test(first)) return [first, ...splitCommandLine(rest)];
  // A title is one argument. `ps` still reads as many as there once were, and so may run on into the environment.
  const isTitle = first.includes(' ') || rest.startsWith('  ');
  return splitCommandLine(isTitle ? first : command);
}

function rowOf({
  pid,
  parentPid,
  startedAt,
  startStepMs,
  startKey,
  argv,
  stopped,
  hasTerminal,
}: ListedProcess): ProcessRow {
  const name = basename(argv[0] ?? '');
  return { pid, parentPid, startedAt, startStepMs, startKey, name, argv, stopped, hasTerminal };
}

/** Runs `ps` once for each listing, and once more if a new process's arguments are unclear. */
export function createPsReader(host: Host): ProcessReader {
  let listed = new Map<number, ListedProcess>();

  function knownArgv({ pid, startKey, command }: PsEntry): readonly string[] | undefined {
    const before = listed.get(pid);
    const isUnchanged = before?.startKey === startKey && (before.command === command || UNREADABLE.test(command));
    return isUnchanged ? before.argv : undefined;
  }

  async function withArguments(entries: readonly PsEntry[]): Promise<ListedProcess[]> {
    const guessed = entries.map((entry) => ({
      ...entry,
      argv: knownArgv(entry) ?? splitCommandLine(entry.command.replace(UNREADABLE, '$1')),
    }));
    const unclear = guessed.flatMap((one) => (!knownArgv(one) && isUnclear(one.argv) ? one.pid : []));
    const firstArguments = await readFirstArguments(host, unclear);
    return guessed.map((one) => {
      const first = firstArguments.get(one.pid);
      const fits = first !== undefined && `${one.command} `.startsWith(`${first} `);
      return fits ? { ...one, argv: argumentsAfter(first, one.command) } : one;
    });
  }

  return {
    async list() {
      const processes = await withArguments(await listUserProcesses(host));
      if (processes.length > 0) listed = new Map(processes.map((one) => [one.pid, one]));
      return processes.map(rowOf);
    },
    usageOf: (pid) => listed.get(pid),
  };
}
