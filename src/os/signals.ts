// Asking the kernel about processes. `wrap` loads this file, so it must stay small.
import { readdirSync, readFileSync } from 'node:fs';
import { codeOf } from '../model/text.js';

export type ProcessFacts = {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** Compared, never read: it tells a process from a later one with the same pid. */
  readonly start: string;
};

/** Empty once the process has gone. */
export function readProcFile(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return '';
  }
}

/** Empty once the process has gone. */
export function readProcFolder(path: string): string[] {
  try {
    return readdirSync(`/proc/${path}`);
  } catch {
    return [];
  }
}

/** Linux only. Undefined for a zombie too. */
export function readStat(pid: number): ProcessFacts | undefined {
  const stat = readProcFile(`${pid}/stat`);
  // proc(5): the command name may itself hold spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const start = fields[19];
  if (start === undefined || fields[0] === 'Z') return undefined;
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), start };
}

/** Linux only. Every live process. */
export function readAllStats(): ProcessFacts[] {
  return readProcFolder('').flatMap((name) => (/^\d+$/.test(name) && readStat(Number(name))) || []);
}

export function pidExists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** A negative target is a process group. False if nothing got it: it has just ended, or is not ours to signal. */
export function sendSignal(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}
