// Asks another program's live database through `sqlite3`. Node 20 has no SQLite, and the builds in WebAssembly take no
// part in its locking, so they cannot safely read a database that has a write-ahead log.
import { execFile } from 'node:child_process';
import { toolPath } from '../model/paths.js';
import type { Environment } from '../model/host.js';
import { parseJson } from '../model/record.js';
import { MEBIBYTE } from './text-file.js';

const TIMEOUT_MS = 2000;

/** A string as a literal of SQL. */
export const sqlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** The rows, or undefined if `sqlite3` is not installed or the query fails. */
export function selectRows(database: string, query: string, env: Environment): Promise<unknown[] | undefined> {
  const options = { env: { PATH: toolPath(env) }, timeout: TIMEOUT_MS, maxBuffer: 16 * MEBIBYTE };
  // Without `-init`, the user's ~/.sqliterc would run first.
  const args = ['-init', '/dev/null', '-batch', '-readonly', '-json', database, query];
  return new Promise((resolve) => {
    execFile('sqlite3', args, options, (error, stdout) => {
      const rows = parseJson(stdout || '[]');
      resolve(!error && Array.isArray(rows) ? rows : undefined);
    });
  });
}
