// The process table on Linux. See proc_pid_stat(5).
import { closeSync, openSync, readdirSync, readlinkSync, readSync, statSync } from 'node:fs';
import type { ProcessRow } from '../model/process.js';

/** USER_HZ, which is 100 on every architecture that Node runs on. */
const TICK_MS = 10;
/** One buffer for every read: half the cost of readFileSync. A longer command line is cut. */
const buffer = Buffer.allocUnsafe(128 * 1024);

/** Undefined once the process has gone. */
export function readProc(path: string): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(`/proc/${path}`, 'r');
    return buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, buffer.length, 0));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function readProcLink(path: string): string | undefined {
  try {
    return readlinkSync(`/proc/${path}`);
  } catch {
    return undefined;
  }
}

/** Undefined for a zombie, which has ended, and for text that is no stat line. */
export function parseStat(text: string, bootedAt: number): Omit<ProcessRow, 'argv'> | undefined {
  // The name may itself hold spaces and brackets, so the fields start after the last bracket.
  const open = text.indexOf(' (');
  const close = text.lastIndexOf(') ');
  const fields = text.slice(close + 2).split(' ', 20);
  const [state, parent, , , terminal] = fields;
  const [pid, parentPid, ticks] = [Number(text.slice(0, open)), Number(parent), Number(fields[19])];
  if (
    open < 1 ||
    close < open ||
    ![pid, parentPid, ticks].every(Number.isSafeInteger) ||
    state === 'Z' ||
    state === 'X'
  )
    return undefined;
  return {
    pid,
    parentPid,
    name: text.slice(open + 2, close),
    startKey: String(ticks),
    startedAt: Math.round(bootedAt + ticks * TICK_MS),
    stopped: state === 'T',
    hasTerminal: terminal !== '0',
  };
}

/** Asked afresh each time: /proc/stat has it only to the second, and it moves when the clock is set. */
export function bootTime(now: number): number {
  return now - Number.parseFloat(readProc('uptime') ?? '0') * 1000;
}

export function procPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

/** Another user's agents and servers are not ours to watch. */
export function isOwnProcess(pid: number): boolean {
  return statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid === process.getuid?.();
}

export function procStat(pid: number, bootedAt: number): Omit<ProcessRow, 'argv'> | undefined {
  return parseStat(readProc(`${pid}/stat`) ?? '', bootedAt);
}

export function procArgv(pid: number): string[] {
  const words = (readProc(`${pid}/cmdline`) ?? '').replace(/\0+$/, '').split('\0');
  // npm and others retitle themselves, which leaves one word with spaces in it.
  return words.length === 1 ? (words[0] ?? '').split(' ').filter(Boolean) : words;
}
