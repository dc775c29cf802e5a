import type { Host } from '../../model/host.js';
import type { ProcessRow } from '../../model/process.js';
import type { ProcessControl, ProcessUsage, ProcessView } from '../types.js';
import { runTool, runToolSync } from './system-tools.js';

export type PsEntry = Omit<ProcessRow, 'name' | 'argv'> &
  ProcessUsage & {
    readonly group: number;
    /** The arguments, joined by spaces. */
    readonly command: string;
  };

/** `args` must come last: `ps` cuts it to a column's width anywhere else. */
const COLUMNS = ['pid', 'ppid', 'pgid', 'rss', 'time', 'state', 'tty', 'lstart', 'args'];
const FORMAT = ['-ww', ...COLUMNS.flatMap((column) => ['-o', `${column}=`])];
const LINE = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s+(.*)$/s;
/** `ps` lists itself, under a new pid each time, and at times the `ps` of a wrapper or of another monitor. */
const OUR_PS = new RegExp(String.raw`^(?:\S+ )?\S*\bps (?:-A|-U \d+) ${FORMAT.join(' ')}$`);
/** Covers every user, since a server may start a child through `sudo`. */
const EVERY_PROCESS = ['-A', ...FORMAT];

/** macOS prints minutes and seconds, as in `75:03.20`. POSIX has `[days-]hours:minutes:seconds`. */
function parseCpuMs(time: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = time.split(/[-:]/).map(Number).reverse();
  return Math.round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000) || 0;
}

/** `ps` writes a tab and a line feed in octal, and leaves a backslash as it is. */
function unescaped(text: string): string {
  return text.replaceAll('\\011', '\t').replaceAll('\\012', '\n').trimEnd();
}

/** Leaves out our own runs of `ps`, zombies, which have ended, and lines that cannot be read. */
export function parsePs(output: string): PsEntry[] {
  return output.split('\n').flatMap((line) => {
    const match = LINE.exec(line);
    if (!match) return [];
    const [, pid, parent, group, kibibytes, time = '', state = '', terminal = '', started = '', command = ''] = match;
    const startedAt = Date.parse(`${started} UTC`);
    if (state.startsWith('Z') || Number.isNaN(startedAt) || OUR_PS.test(command)) return [];
    return {
      pid: Number(pid),
      parentPid: Number(parent),
      group: Number(group),
      startedAt,
      startStepMs: 1000,
      startKey: started.replace(/ +/g, ' '),
      command: unescaped(command),
      stopped: state.startsWith('T'),
      hasTerminal: !/^[?-]+$/.test(terminal),
      cpuMs: parseCpuMs(time),
      memory: Number(kibibytes) * 1024 || 0,
    };
  });
}

export async function listUserProcesses(host: Host): Promise<PsEntry[]> {
  return parsePs(await runTool(host, 'ps', ['-U', String(process.getuid?.() ?? 0), ...FORMAT]));
}

/** By pid. On macOS `comm` is the whole first argument. It takes a run of its own, since it too must come last. */
export async function readFirstArguments(host: Host, pids: readonly number[]): Promise<Map<number, string>> {
  if (pids.length === 0) return new Map();
  const output = await runTool(host, 'ps', ['-p', pids.join(','), '-ww', '-o', 'pid=', '-o', 'comm=']);
  return new Map([...output.matchAll(/^ *(\d+) (.+)$/gm)].map(([, pid, word = '']) => [Number(pid), unescaped(word)]));
}

export function lookUp(host: Host, pid: number): ReturnType<ProcessControl['lookUp']> {
  const output = runToolSync(host, 'ps', ['-p', String(pid), '-ww', '-o', 'ppid=', '-o', 'comm=']);
  // A path may have spaces. A title, such as `npm exec …`, has the program as its first word.
  const [, parent, program] = /^ *(\d+) (\/.+|\S+)/.exec(output) ?? [];
  return program === undefined ? undefined : { parentPid: Number(parent), program: unescaped(program) };
}

export function argvOf(host: Host, pid: number): string[] {
  return runToolSync(host, 'ps', ['-p', String(pid), '-ww', '-o', 'args=']).match(/\S+/g) ?? [];
}

function viewOf(output: string): ProcessView | undefined {
  const entries = parsePs(output);
  if (entries.length === 0) return undefined;
  const byPid = new Map(entries.map((entry) => [entry.pid, entry]));
  return {
    get: (pid) => byPid.get(pid),
    all: () => entries,
    childrenOf: (pid) => entries.filter(({ parentPid }) => parentPid === pid).map((child) => child.pid),
    memoryOf: (pid) => byPid.get(pid)?.memory ?? 0,
  };
}

export function viewPs(host: Host): ProcessView | undefined {
  return viewOf(runToolSync(host, 'ps', EVERY_PROCESS));
}

export async function viewPsInBackground(host: Host): Promise<ProcessView | undefined> {
  return viewOf(await runTool(host, 'ps', EVERY_PROCESS));
}
