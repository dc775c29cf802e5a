import { spawn } from 'node:child_process';
import { constants, openSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FastLookups, ProcessControl } from '../types.js';
import { procExists, readArgv, readProcFile, readProcLink, readStat, viewProc } from './proc.js';
import { hasClosedStdout } from './stdout.js';

function commandBesideParent(pid: number): string[] | undefined {
  const own = readStat(pid);
  if (!own || readStat(own.parentPid)?.group !== own.group) return undefined;
  if (readProcLink(`${pid}/cwd`) !== readProcLink(`${own.parentPid}/cwd`)) return undefined;
  // Each word ends with a NUL. A title is padded with more of them, which leaves empty words.
  const words = readProcFile(`${pid}/cmdline`).split('\0').slice(0, -1);
  return words.length > 1 && !words.includes('') ? words : undefined;
}

const fastLookups: FastLookups = {
  exists: procExists,
  startKey: (pid) => readStat(pid)?.startKey,
  hasClosedStdout,
  isStopped: (pid) => readStat(pid)?.stopped === true,
  stdoutOf: (pid) => readProcLink(`${pid}/fd/1`),
  stdinOf: (pid) => readProcLink(`${pid}/fd/0`),
  programOf: (pid) => readArgv(pid)[0],
  commandBesideParent,
};

function workingFolders(pids: readonly number[]): Map<number, string> {
  return new Map(
    pids.flatMap((pid) => {
      const folder = readProcLink(`${pid}/cwd`);
      return folder === undefined ? [] : [[pid, folder]];
    }),
  );
}

/** An empty, deleted file, which another process can hold only by inheriting it from us. */
function openMarkerFile(): number | undefined {
  // A /proc from another pid namespace would give the watchdog the wrong pids to signal.
  if (readProcLink('self') !== String(process.pid)) return undefined;
  for (const folder of ['/dev/shm', tmpdir()]) {
    try {
      const path = join(folder, `mcptether-${process.pid}-${Math.random().toString(36).slice(2)}`);
      const marker = openSync(path, constants.O_RDONLY | constants.O_CREAT | constants.O_EXCL, 0);
      unlinkSync(path);
      return marker;
    } catch {
      // This folder is missing or read-only: try the next.
    }
  }
  return undefined;
}

/** Node cannot poll a pipe that it only writes to. GNU tail does, and dies of SIGPIPE; any other tail just exits. */
function watchStdoutPipe(onClosed: () => void, signal: AbortSignal): void {
  spawn('tail', ['-f', `--pid=${process.pid}`, '/dev/null'], { stdio: ['ignore', 'inherit', 'ignore'], signal })
    .on('error', () => undefined)
    .on('exit', (_, endedBy) => endedBy === 'SIGPIPE' && onClosed());
}

export const linuxControl: ProcessControl = {
  viewProcesses: viewProc,
  viewProcessesInBackground: async () => viewProc(),
  lookUp(pid) {
    const stat = readStat(pid);
    return stat && { parentPid: stat.parentPid, program: readArgv(pid)[0] ?? '' };
  },
  argvOf: readArgv,
  workingFoldersSync: workingFolders,
  fastLookups,
  canReopenSockets: false,
  openMarkerFile,
  watchStdoutPipe,
};
