// Claude Code exits 0 when a hook stops it, so the reason goes in a file, for the script that started the run.
import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pruneFolder } from '../../files/prune-folder.js';
import { writeAtomically } from '../../files/write-atomically.js';
import { type Host, stateFolder } from '../../model/host.js';
import type { ServerConnection } from './messages.js';

export type StoppedRun = {
  readonly sessionId: string;
  readonly agentPid: number;
  readonly reason: string;
  readonly lost: readonly ServerConnection[];
};

export function saveStopReason(host: Host, { lost, ...run }: StoppedRun): void {
  const folder = join(stateFolder(host.home), 'stopped');
  const chosen = host.env.MCPTETHER_STOP_FILE;
  const file = chosen ? resolve(host.cwd, chosen) : join(folder, `${run.sessionId.replace(/[^\w-]/g, '_')}.json`);
  const servers = lost.map(({ server, connection }) => ({ name: server.name, evidence: connection.evidence }));
  const record = { version: 1, at: new Date(host.now()).toISOString(), ...run, servers };
  pruneFolder(folder, host.now());
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeAtomically(file, `${JSON.stringify(record, null, 2)}\n`);
}
