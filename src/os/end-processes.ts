import type { Host } from '../model/host.js';
import type { ProcessRow } from '../model/process.js';
import { ProcessTree } from './process-tree.js';

const GRACE_MS = 3000;

/** Ends processes that someone else started, at the user's request. Resolves to those that are still running. */
export async function endProcesses(host: Host, rows: readonly ProcessRow[]): Promise<ProcessRow[]> {
  const survivors = await ProcessTree.ofRows(host, rows).end(GRACE_MS);
  return rows.filter(({ pid }) => survivors.includes(pid));
}
