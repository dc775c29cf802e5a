import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { type ProcessFacts, readAllStats, readProcFile, readProcFolder, readStat } from './signals.js';

/** One look at the processes. It reads only what it is asked about, where the system allows. */
export type ProcessView = {
  get(pid: number): ProcessFacts | undefined;
  childrenOf(pid: number): number[];
  /** Resident bytes. */
  memoryOf(pid: number): number;
};

function procView(): ProcessView {
  let all: ProcessFacts[] | undefined;
  const listsChildren = existsSync(`/proc/${process.pid}/task/${process.pid}/children`);
  return {
    get: readStat,
    memoryOf: (pid) => Number(/^VmRSS:\s*(\d+)/m.exec(readProcFile(`${pid}/status`))?.[1] ?? 0) * 1024,
    childrenOf(pid) {
      if (listsChildren) {
        const threads = readProcFolder(`${pid}/task`);
        return threads
          .flatMap((thread) => readProcFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
          .map(Number);
      }
      all ??= readAllStats();
      return all.filter(({ parent }) => parent === pid).map((child) => child.pid);
    },
  };
}

function psView(): ProcessView {
  const columns = ['pid', 'ppid', 'pgid', 'rss', 'stat', 'lstart'].flatMap((column) => ['-o', `${column}=`]);
  const table = spawnSync('ps', ['-A', ...columns], {
    encoding: 'latin1',
    env: { PATH: '/bin:/usr/bin' },
    timeout: 2000,
  });
  const rows = [...(table.stdout ?? '').matchAll(/^ *(\d+) +(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.+)$/gm)].map(
    ([, pid, parent, group, rss, start = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      memory: Number(rss) * 1024,
      start,
    }),
  );
  const byPid = new Map(rows.map((row) => [row.pid, row]));
  return {
    get: (pid) => byPid.get(pid),
    childrenOf: (pid) => rows.filter(({ parent }) => parent === pid).map((child) => child.pid),
    memoryOf: (pid) => byPid.get(pid)?.memory ?? 0,
  };
}

export function viewProcesses(platform: NodeJS.Platform): ProcessView {
  return platform === 'linux' ? procView() : psView();
}
