import { spawn } from 'node:child_process';
import { constants, openSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Host } from '../../model/host.js';
import type { FastLookups, OperatingSystem, PlatformFolders } from '../types.js';
import { serviceOf } from './cgroup.js';
import { procExists, readArgv, readProcLink, readStat, viewProc } from './proc.js';
import { createProcReader } from './process-reader.js';
import { hasClosedStdout } from './stdout.js';
import { listeners, loopbackListeners } from './sockets.js';

const fastLookups: FastLookups = {
  exists: procExists,
  startKey: (pid) => readStat(pid)?.startKey,
  hasClosedStdout,
  isStopped: (pid) => readStat(pid)?.stopped === true,
  stdoutOf: (pid) => readProcLink(`${pid}/fd/1`),
  stdinOf: (pid) => readProcLink(`${pid}/fd/0`),
  programOf: (pid) => readArgv(pid)[0],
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

/** The folders of the XDG Base Directory Specification. */
export function xdgFolders({ home, cwd, env, root }: Host): PlatformFolders {
  const appData = (): string => (env.XDG_CONFIG_HOME ? resolve(cwd, env.XDG_CONFIG_HOME) : join(home, '.config'));
  return {
    appData,
    cache: () => env.XDG_CACHE_HOME || join(home, '.cache'),
    appLogs: (app) => join(appData(), app, 'logs'),
    systemConfig: (names) => join(root, 'etc', names.linux),
  };
}

export function linux(host: Host): OperatingSystem {
  return {
    createProcessReader: () => createProcReader(host.now),
    viewProcesses: viewProc,
    viewProcessesInBackground: async () => viewProc(),
    workingFolders: async (pids) => workingFolders(pids),
    workingFoldersSync: workingFolders,
    listeners,
    loopbackListeners,
    pipeReaders: async (pids) => pids.filter((pid) => /^(?:pipe|socket):/.test(fastLookups.stdinOf(pid) ?? '')),
    serviceManager: 'systemd',
    createServiceLookup: () => async (row) => serviceOf(row),
    fastLookups,
    canReopenSockets: false,
    openMarkerFile,
    watchStdoutPipe,
    folders: xdgFolders(host),
  };
}
