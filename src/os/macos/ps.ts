import { basename } from 'node:path';
import type { Host } from '../../model/host.js';
import type { ProcessRow } from '../../model/process.js';
import type { ProcessUsage, ProcessView } from '../types.js';
import { runTool, runToolSync } from './system-tools.js';

type PsEntry = { readonly row: ProcessRow; readonly group: number; readonly usage: ProcessUsage };

/** `args` must come last: `ps` cuts it to a column's width anywhere else. */
const COLUMNS = ['pid', 'ppid', 'pgid', 'rss', 'time', 'state', 'tty', 'lstart', 'args'];
const FORMAT = ['-ww', ...COLUMNS.flatMap((column) => ['-o', `${column}=`])];
const LINE = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s+(.*)$/;

/** macOS prints minutes and seconds, as in `75:03.20`. POSIX has `[days-]hours:minutes:seconds`. */
function parseCpuMs(time: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = time.split(/[-:]/).map(Number).reverse();
  return Math.round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000) || 0;
}

/** Leaves out zombies, which have ended, and lines that cannot be read. */
export function parsePs(output: string): PsEntry[] {
  return output.split('\n').flatMap((line) => {
    const match = LINE.exec(line);
    if (!match) return [];
    const [, pid, parent, group, kibibytes, time = '', state = '', terminal = '', started = '', command = ''] = match;
    const startedAt = Date.parse(`${started} UTC`);
    if (state.startsWith('Z') || Number.isNaN(startedAt)) return [];
    const argv = command.split(' ').filter(Boolean);
    const row = {
      pid: Number(pid),
      parentPid: Number(parent),
      startedAt,
      startKey: started.replace(/ +/g, ' '),
      name: basename(argv[0] ?? ''),
      argv,
      stopped: state.startsWith('T'),
      hasTerminal: !/^[?-]+$/.test(terminal),
    };
    return { row, group: Number(group), usage: { cpuMs: parseCpuMs(time), memory: Number(kibibytes) * 1024 || 0 } };
  });
}

export async function listUserProcesses(host: Host): Promise<PsEntry[]> {
  return parsePs(await runTool(host, 'ps', ['-U', String(process.getuid?.() ?? 0), ...FORMAT]));
}

/** Covers every user, since a server may start a child through `sudo`. */
export function viewPs(host: Host): ProcessView | undefined {
  const entries = parsePs(runToolSync(host, 'ps', ['-A', ...FORMAT]));
  if (entries.length === 0) return undefined;
  const nodes = entries.map(({ row, group, usage }) => ({ ...row, group, memory: usage.memory }));
  const byPid = new Map(nodes.map((node) => [node.pid, node]));
  return {
    get: (pid) => byPid.get(pid),
    all: () => nodes,
    childrenOf: (pid) => nodes.filter(({ parentPid }) => parentPid === pid).map((child) => child.pid),
    memoryOf: (pid) => byPid.get(pid)?.memory ?? 0,
  };
}
