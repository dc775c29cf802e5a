// What keeps a long-running server, such as a local HTTP one, alive.
import { basename } from 'node:path';
import type { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import type { ProcessRow } from '../../model/process.js';
import { osOf } from '../../os/index.js';
import type { SupervisorInfo } from '../../os/types.js';
import { isRestartLoop, shellScriptOf } from '../../analysis/commands/restart-loop.js';
import { SHELL } from '../../analysis/commands/shell.js';
import type { ProcessTable } from '../../os/process-table.js';

const PROCESS_MANAGER = /^(?:supervisord|runsv|s6-supervise|PM2|pm2|monit|forever|process-compose|nodemon)\b/;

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
  const ours = new Set(
    table
      .all()
      .filter(({ pid }) => pid === process.pid)
      .flatMap((self) => table.ancestors(self)),
  );
  // What we run under ourselves, such as a CI runner, does not supervise this one process.
  const above = table.ancestors(row).filter((one) => !ours.has(one));
  for (const ancestor of above) {
    if (await runsLoop(ancestor, table, files)) return { supervisor: 'shell-loop' };
    const manager = [ancestor.name, ...ancestor.argv.slice(0, 2).map((word) => basename(word))].find((word) =>
      PROCESS_MANAGER.test(word),
    );
    if (manager) return { supervisor: 'other', unit: manager };
  }
  const serviceOf = osOf(host).createServiceLookup();
  return (await serviceOf(row, above)) ?? { supervisor: 'none' };
}
