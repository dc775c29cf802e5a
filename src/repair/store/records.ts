// The backups and the undo record: a numbered folder for each repair, with `record.json` and each file's bytes
// as `N.before` and `N.after`. Later releases must open these: add fields as optional, and never rename one.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseStored } from '../../files/stored.js';
import { stateFolder } from '../../model/host.js';
import { parseJson } from '../../model/record.js';
import { makeFolders } from './owner.js';
import { writeDurably } from './replace.js';

const VERSION = 1;
/** A container that repairs at every start must not fill its disk. */
const MAX_RECORDS = 50;

const paths = z.array(z.array(z.string()));
const recordSchema = z.object({
  version: z.literal(VERSION),
  at: z.iso.datetime(),
  summary: z.array(z.string()),
  reconnect: z.array(z.string()),
  /** The servers that were repaired, once for each client and project. Release 0.1.0 did not write it. */
  servers: z.array(z.object({ id: z.string(), name: z.string(), client: z.string(), project: z.string() })).optional(),
  files: z.array(
    z.object({
      file: z.string(),
      /** `file` with its links resolved, at the time of the repair. Release 0.1.0 did not write it. */
      target: z.string().optional(),
      syntax: z.enum(['json', 'toml', 'text']),
      existed: z.boolean(),
      /** The key paths of the server entries, and of the values in them that were changed. */
      entries: paths,
      changed: paths,
    }),
  ),
});

type RecordJson = z.infer<typeof recordSchema>;
type Backup = { readonly before: Buffer | undefined; readonly after: Buffer };
export type RecordedFile = RecordJson['files'][number] & Backup;
export type UndoRecord = Omit<RecordJson, 'files' | 'version'> & { readonly files: readonly RecordedFile[] };

export function recordsFolder(home: string): string {
  return join(stateFolder(home), 'repairs');
}

function recordNumbers(home: string): number[] {
  const names = existsSync(recordsFolder(home)) ? readdirSync(recordsFolder(home)) : [];
  return names
    .filter((name) => /^[1-9]\d*$/.test(name))
    .map(Number)
    .sort((a, b) => a - b);
}

const folderOf = (home: string, number: number): string => join(recordsFolder(home), String(number));

export function latestRecord(home: string): string | undefined {
  const number = recordNumbers(home).at(-1);
  return number === undefined ? undefined : folderOf(home, number);
}

/**
 * Writes a temporary folder and renames it, so that a record is never seen half made. Call it with the records' lock
 * held.
 */
export function saveRecord(home: string, { files, ...rest }: UndoRecord): string {
  const staging = join(recordsFolder(home), 'new');
  const folder = folderOf(home, (recordNumbers(home).at(-1) ?? 0) + 1);
  try {
    rmSync(staging, { recursive: true, force: true });
    makeFolders(staging, 0o700);
    for (const [index, { file, before, after }] of files.entries()) {
      // A backup must not let the home's owner read what only root could.
      const owner = process.getuid?.() === 0 ? statSync(file, { throwIfNoEntry: false }) : undefined;
      const access = { mode: 0o600, uid: owner?.uid, gid: owner?.gid };
      if (before) writeDurably(join(staging, `${index}.before`), before, access);
      writeDurably(join(staging, `${index}.after`), after, access);
    }
    const listed = files.map(({ before: _before, after: _after, ...file }) => file);
    const record: RecordJson = { version: VERSION, ...rest, files: listed };
    writeDurably(join(staging, 'record.json'), `${JSON.stringify(record, null, 2)}\n`);
    renameSync(staging, folder);
    return folder;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Renamed first, so that a kill never leaves half a record. */
export function deleteRecord(folder: string): void {
  const trash = join(folder, '..', 'old');
  rmSync(trash, { recursive: true, force: true });
  renameSync(folder, trash);
  rmSync(trash, { recursive: true, force: true });
}

export function deleteOldRecords(home: string): void {
  for (const number of recordNumbers(home).slice(0, -MAX_RECORDS)) deleteRecord(folderOf(home, number));
}

export function readRecord(folder: string): UndoRecord {
  const value = parseJson(readFileSync(join(folder, 'record.json'), 'utf8'));
  const stored = parseStored(value, recordSchema, VERSION);
  if (stored.kind === 'newer') throw new Error('a newer mcptether wrote its record');
  if (stored.kind === 'invalid') throw new Error('its record is damaged');
  const { data } = stored;
  const files = data.files.map((file, index) => ({
    ...file,
    before: file.existed ? readFileSync(join(folder, `${index}.before`)) : undefined,
    after: readFileSync(join(folder, `${index}.after`)),
  }));
  return { ...data, files };
}
