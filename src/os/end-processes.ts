import { setTimeout as delay } from 'node:timers/promises';
import type { Host } from '../model/host.js';
import type { ProcessRow } from '../model/process.js';
import { sendSignal } from './signals.js';
import { ProcessTable } from './process-table.js';

const GRACE_MS = 3000;
const POLL_MS = 50;

/**
 * Ends processes: SIGTERM, then SIGKILL for those that outlast the grace. Each pid is checked against its start time
 * just before each signal. Resolves to those that are still running.
 */
export async function endProcesses(host: Host, rows: readonly ProcessRow[]): Promise<ProcessRow[]> {
  const table = new ProcessTable(host);
  const pids = new Set(rows.map(({ pid }) => pid));
  const running = async (): Promise<ProcessRow[]> => {
    await table.refresh(pids);
    return rows.filter((row) => table.has(row));
  };
  let left = await running();
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    for (const { pid } of left) sendSignal(pid, signal);
    for (let waited = 0; left.length > 0 && waited < GRACE_MS; waited += POLL_MS) {
      await delay(POLL_MS);
      left = await running();
    }
  }
  return left;
}
