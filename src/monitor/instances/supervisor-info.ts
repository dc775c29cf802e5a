// What keeps a long-running server, such as a local HTTP one, alive.
import { basename } from 'node:path';
import type { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import type { ProcessRow } from '../../model/process.js';
import type { Supervisor } from '../../model/snapshot.js';
import { readProc } from '../../os/proc-table.js';
import { isRestartLoop, shellScriptOf } from '../../analysis/commands/restart-loop.js';
import { SHELL } from '../../analysis/commands/shell.js';
import type { ProcessTable } from '../../os/process-table.js';

export type SupervisorInfo = {
  readonly supervisor: Supervisor;
  readonly unit?: string;
  /** The command that restarts it, where that is not for us to do. */
  readonly restart?: readonly string[];
};

const PROCESS_MANAGER = /^(?:supervisord|runsv|s6-supervise|PM2|pm2|monit|forever|process-compose|nodemon)\b/;

/** The container or unit in the text of /proc/PID/cgroup. One that we are in ourselves is only our surroundings. */
export function supervisorInfoInCgroup(cgroup: string, ours: string): SupervisorInfo | undefined {
  const [, engine, id] = /(docker|libpod|containerd|crio|kubepods)[^\n]*?([0-9a-f]{64})/.exec(cgroup) ?? [];
  if (id && !ours.includes(id)) {
    const unit = id.slice(0, 12);
    if (engine !== 'docker' && engine !== 'libpod')
      return { supervisor: 'container', unit, restart: ['crictl', 'stop', unit] };
    return { supervisor: 'container', unit, restart: [engine === 'docker' ? 'docker' : 'podman', 'restart', unit] };
  }
  const unit = /\/([^/\n]+\.service)$/m.exec(cgroup)?.[1];
  if (!unit || unit.startsWith('user@') || ours.includes(`/${unit}`)) return undefined;
  const scope = cgroup.includes('/user@') ? ['--user'] : [];
  return { supervisor: 'systemd', unit, restart: ['systemctl', ...scope, 'restart', unit] };
}

export function cgroupSupervisorInfo(host: Host, row: ProcessRow): SupervisorInfo | undefined {
  if (host.platform !== 'linux') return undefined;
  const supervisorInfo = supervisorInfoInCgroup(readProc(`${row.pid}/cgroup`) ?? '', readProc('self/cgroup') ?? '');
  // A terminal emulator or tmux may itself be a unit. What a person starts in it is not.
  return supervisorInfo?.supervisor === 'systemd' && row.hasTerminal ? undefined : supervisorInfo;
}

async function runsLoop(row: ProcessRow, table: ProcessTable, files: Files): Promise<boolean> {
  const [command = '', ...args] = row.argv;
  if (!SHELL.test(basename(command))) return false;
  const cwd = (await table.workingFolder(row.pid)) ?? '/';
  const script = shellScriptOf({ command, args, cwd, env: {}, inherited: {} }, files);
  return script !== undefined && isRestartLoop(script);
}

export async function supervisorInfoOf(
  host: Host,
  row: ProcessRow,
  table: ProcessTable,
  files: Files,
): Promise<SupervisorInfo> {
  if (row.name === 'docker-proxy' || row.name.startsWith('com.docker')) {
    const port = row.argv[row.argv.indexOf('-host-port') + 1] ?? '';
    const filter = /^\d+$/.test(port) ? [`$(docker ps -q --filter publish=${port})`] : ['CONTAINER'];
    return { supervisor: 'container', restart: ['docker', 'restart', ...filter] };
  }
  const above = table.ancestors(row);
  const ours = new Set(
    table
      .all()
      .filter(({ pid }) => pid === process.pid)
      .flatMap((self) => table.ancestors(self)),
  );
  for (const ancestor of above.filter((one) => !ours.has(one))) {
    if (await runsLoop(ancestor, table, files)) return { supervisor: 'shell-loop' };
    const manager = [ancestor.name, ...ancestor.argv.slice(0, 2).map((word) => basename(word))].find((word) =>
      PROCESS_MANAGER.test(word),
    );
    if (manager) return { supervisor: 'other', unit: manager };
  }
  return cgroupSupervisorInfo(host, row) ?? { supervisor: 'none' };
}
