import { join } from 'node:path';
import type { Host } from '../../model/host.js';
import type { OperatingSystem } from '../types.js';
import { listUserProcesses, viewPs } from './ps.js';
import { runTool } from './system-tools.js';

export function macos(host: Host): OperatingSystem {
  /** One field of one open file. `lsof -F` prints each field on a line of its own, after the field's letter. */
  async function lsofField(pid: number, descriptor: string, field: string): Promise<string | undefined> {
    const output = await runTool(host, 'lsof', ['-a', '-p', String(pid), '-d', descriptor, `-F${field}`]);
    return new RegExp(`^${field}(.+)$`, 'm').exec(output)?.[1];
  }

  return {
    createProcessReader: () => async () => (await listUserProcesses(host)).map(({ row }) => row),
    viewProcesses: () => viewPs(host),
    async readUsage(pids) {
      const entries = (await listUserProcesses(host)).filter(({ row }) => pids.includes(row.pid));
      return new Map(entries.map(({ row, usage }) => [row.pid, usage]));
    },
    workingFolder: (pid) => lsofField(pid, 'cwd', 'n'),
    async findListener(pids, port) {
      const output = await runTool(host, 'lsof', ['-nP', '-t', `-iTCP${port ? `:${port}` : ''}`, '-sTCP:LISTEN']);
      const listening = output.split('\n').map(Number);
      return pids.find((pid) => listening.includes(pid));
    },
    async loopbackListeners(pids) {
      if (pids.length === 0) return [];
      const output = await runTool(host, 'lsof', ['-nP', '-a', '-p', pids.join(','), '-iTCP', '-sTCP:LISTEN', '-Fn']);
      const names = output.match(/(?<=^n)(?:\*|127\.0\.0\.1|\[::1\]):\d+$/gm) ?? [];
      return [...new Set(names.map((name) => name.replace('*', '127.0.0.1')))];
    },
    readsFromPipe: async (pid) => /^(?:PIPE|FIFO|unix)$/.test((await lsofField(pid, '0', 't')) ?? ''),
    // `ps` cannot tell a launchd job from an orphan: both have parent 1.
    serviceOf: () => undefined,
    canReopenSockets: true,
    openMarkerFile: () => undefined,
    watchStdoutPipe: () => {},
    folders: {
      appData: () => join(host.home, 'Library', 'Application Support'),
      cache: () => join(host.home, 'Library', 'Caches'),
      appLogs: (app) => join(host.home, 'Library', 'Logs', app),
      systemConfig: (names) => join(host.root, 'Library', 'Application Support', names.macos),
    },
  };
}
