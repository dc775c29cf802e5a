// How each entry's last probe went, kept so that opening the monitor need not start every server again, and for `status`.
// It is a cache: a file that cannot be read or written costs one more probe, and nothing else.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import { CAUSES, type Cause } from '../../model/cause.js';
import { type Host, stateFolder } from '../../model/host.js';
import { isRecord, parseJson } from '../../model/record.js';
import { oneLine } from '../../model/text.js';
import { TOOL_FAULTS, type Tool } from '../../model/tool.js';

const KEPT_MS = 30 * 24 * 3600_000;

type CachedProbe = {
  readonly list?: { readonly at: number; readonly tools: readonly Tool[] };
  /** Its message is masked. */
  readonly failure?: { readonly at: number; readonly message: string; readonly cause?: Cause };
  /** A copy of it once hit a lock or a port. */
  readonly exclusive: boolean;
};

function isTool(value: unknown): value is Tool {
  const isFault = (fault: unknown): boolean =>
    isRecord(fault) && typeof fault.detail === 'string' && TOOL_FAULTS.some((kind) => kind === fault.kind);
  return (
    isRecord(value) && typeof value.name === 'string' && Array.isArray(value.faults) && value.faults.every(isFault)
  );
}

function folderOf(host: Host): string {
  return join(stateFolder(host.home), 'tools');
}

export function readCachedProbe(host: Host, cacheKey: string): CachedProbe {
  const read = readTextFile(join(folderOf(host), `${cacheKey}.json`), 32 * MEBIBYTE);
  const saved = read.kind === 'text' ? parseJson(read.text) : undefined;
  if (!isRecord(saved) || saved.version !== 1) return { exclusive: false };
  const { at, tools } = isRecord(saved.list) ? saved.list : {};
  const whole = typeof at === 'number' && at > 0 && at <= host.now() && Array.isArray(tools) && tools.every(isTool);
  const failed = isRecord(saved.failure) ? saved.failure : {};
  const failure =
    typeof failed.at === 'number' && typeof failed.message === 'string'
      ? { at: failed.at, message: oneLine(failed.message), cause: CAUSES.find((cause) => cause === failed.cause) }
      : undefined;
  return { list: whole ? { at, tools } : undefined, failure, exclusive: saved.exclusive === true };
}

export function writeCachedProbe(host: Host, cacheKey: string, remembered: CachedProbe): void {
  const file = join(folderOf(host), `${cacheKey}.json`);
  try {
    mkdirSync(folderOf(host), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.${process.pid}`, JSON.stringify({ version: 1, ...remembered }), { mode: 0o600 });
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // A read-only or full disk. What is left over goes with the old lists.
  }
}

export function pruneProbeCache(host: Host): void {
  try {
    for (const name of readdirSync(folderOf(host))) {
      const file = join(folderOf(host), name);
      if (host.now() - statSync(file).mtimeMs > KEPT_MS) rmSync(file);
    }
  } catch {
    // No folder yet, or another monitor is clearing it too.
  }
}
