import type { ProcessRow } from '../../model/process.js';
import type { SupervisorInfo } from '../types.js';
import { readProcFile } from './proc.js';

/**
 * The container or systemd unit named in the text of /proc/PID/cgroup. One that mcptether itself runs in, according to
 * `ownCgroup`, does not count: it holds everything here, and does not supervise that one process.
 */
export function serviceInCgroup(cgroup: string, ownCgroup: string): SupervisorInfo | undefined {
  const [, engine, id] = /(docker|libpod|containerd|crio|kubepods)[^\n]*?([0-9a-f]{64})/.exec(cgroup) ?? [];
  if (id && !ownCgroup.includes(id)) {
    const unit = id.slice(0, 12);
    if (engine !== 'docker' && engine !== 'libpod')
      return { supervisor: 'container', unit, restart: ['crictl', 'stop', unit] };
    return { supervisor: 'container', unit, restart: [engine === 'docker' ? 'docker' : 'podman', 'restart', unit] };
  }
  const unit = /\/([^/\n]+\.service)$/m.exec(cgroup)?.[1];
  if (!unit || unit.startsWith('user@') || ownCgroup.includes(`/${unit}`)) return undefined;
  const scope = cgroup.includes('/user@') ? ['--user'] : [];
  return { supervisor: 'systemd', unit, restart: ['systemctl', ...scope, 'restart', unit] };
}

export function serviceOf(row: ProcessRow): SupervisorInfo | undefined {
  const service = serviceInCgroup(readProcFile(`${row.pid}/cgroup`), readProcFile('self/cgroup'));
  // A terminal emulator or tmux may itself be a unit, but systemd does not restart what a person starts in it.
  return service?.supervisor === 'systemd' && row.hasTerminal ? undefined : service;
}
