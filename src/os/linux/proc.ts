// Reads /proc. A process can end at any moment, so a path that is missing reads as empty.
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import type { ProcessRow } from '../../model/process.js';
import { splitCommandLine } from '../command-line.js';
import type { ProcessNode, ProcessView } from '../types.js';

/** /proc counts time in ticks of 1/USER_HZ seconds. USER_HZ is 100 on every architecture that Node runs on. */
export const TICK_MS = 10;

/** What we use of /proc/PID/stat. `startKey` is the start time in ticks since boot. */
type ProcStat = ProcessNode & Pick<ProcessRow, 'name' | 'stopped' | 'hasTerminal'> & { readonly cpuMs: number };

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const readProcFile = (path: string): string => attempt(() => readFileSync(`/proc/${path}`, 'utf8')) ?? '';

export const readProcFolder = (path: string): string[] => attempt(() => readdirSync(`/proc/${path}`)) ?? [];

export const readProcLink = (path: string): string | undefined => attempt(() => readlinkSync(`/proc/${path}`));

export const procExists = (path: string | number): boolean => existsSync(`/proc/${path}`);

/** See proc_pid_stat(5). Undefined for a zombie, which has ended, and for text that is not a stat line. */
export function parseStat(text: string): ProcStat | undefined {
  // The name may itself hold spaces and brackets, so the other fields start after the last bracket.
  const open = text.indexOf(' (');
  const close = text.lastIndexOf(') ');
  const fields = text.slice(close + 2).split(' ', 20);
  const [state, parent, group, , terminal] = fields;
  const [pid, parentPid, startTicks] = [Number(text.slice(0, open)), Number(parent), Number(fields[19])];
  const isValid = open >= 1 && close > open && [pid, parentPid, startTicks].every(Number.isSafeInteger);
  if (!isValid || state === 'Z' || state === 'X') return undefined;
  const [userTicks, systemTicks] = [Number(fields[11]), Number(fields[12])];
  return {
    pid,
    parentPid,
    group: Number(group),
    name: text.slice(open + 2, close),
    startKey: String(startTicks),
    stopped: state === 'T',
    hasTerminal: terminal !== '0',
    cpuMs: (userTicks + systemTicks) * TICK_MS,
  };
}

export function readStat(pid: number): ProcStat | undefined {
  return parseStat(readProcFile(`${pid}/stat`));
}

export function readArgv(pid: number): string[] {
  const words = readProcFile(`${pid}/cmdline`).replace(/\0+$/, '').split('\0');
  // npm and others change their process title, which leaves one word with spaces in it. So may a path.
  return words.length === 1 ? splitCommandLine(words[0] ?? '') : words;
}

/** Resident bytes. */
export function readMemory(pid: number): number {
  return Number(/^VmRSS:\s*(\d+)/m.exec(readProcFile(`${pid}/status`))?.[1] ?? 0) * 1024;
}

export function listPids(): number[] {
  return readProcFolder('').map(Number).filter(Number.isInteger);
}

/**
 * When anything first looked into the process's folder, which is the time that the kernel gives that folder. Most
 * runtimes look into their own as they start. Undefined for another user's process.
 */
export function readFirstSeenAt(pid: number): number | undefined {
  const stats = statSync(`/proc/${pid}`, { throwIfNoEntry: false });
  return stats && stats.uid === process.getuid?.() ? stats.mtimeMs : undefined;
}

/** Reads only the processes that it is asked about. */
export function viewProc(): ProcessView {
  let everyProcess: ProcessNode[] | undefined;
  const all = (): ProcessNode[] => (everyProcess ??= listPids().flatMap((pid) => readStat(pid) ?? []));
  // A kernel built without CONFIG_PROC_CHILDREN has no such files.
  const listsChildren = procExists(`${process.pid}/task/${process.pid}/children`);
  return {
    get: readStat,
    all,
    memoryOf: readMemory,
    childrenOf(pid) {
      if (!listsChildren) return all().flatMap((other) => (other.parentPid === pid ? other.pid : []));
      return readProcFolder(`${pid}/task`)
        .flatMap((thread) => readProcFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
        .map(Number);
    },
  };
}
