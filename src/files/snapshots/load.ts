import { readFile, realpath, stat } from 'node:fs/promises';
import type * as z from 'zod';
import { isRecord } from '../../model/record.js';
import { type Snapshot, snapshotSchema } from '../../model/snapshot.js';
import { plain } from '../../model/text.js';
import { MAX_CONFIG_BYTES, readDocument } from '../files.js';
import { parseJsonDocument } from '../json-document.js';
import { parseStored } from '../stored.js';
import { decode, failedRead, notAFile, type TextFile, tooLarge } from '../text-file.js';

/** A snapshot may come from anyone, so control sequences and line breaks are removed from every string. */
function sanitize(value: unknown): unknown {
  if (typeof value === 'string') return plain(value).replaceAll('\n', ' ');
  if (Array.isArray(value)) return value.map(sanitize);
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, sanitize(item)]))
    : value;
}

/** Throws an error with a message that names the file and the cause. */
export function loadStored<Data>(
  file: string,
  noun: string,
  schemaOf: (value: unknown) => z.ZodType<Data>,
  read?: TextFile,
): Data {
  const { exists, fault, quirks, value } = readDocument(file, parseJsonDocument, read);
  if (!exists) throw new Error(`${file} does not exist.`);
  if (fault)
    throw new Error(`${[file, fault.line, fault.column].filter(Boolean).join(':')} cannot be read: ${fault.problem}.`);
  if (quirks.some(({ kind }) => kind === 'empty')) throw new Error(`${file} is not a mcptether ${noun} (it is empty).`);
  const stored = parseStored(sanitize(value), schemaOf(value), 1);
  if (stored.kind === 'newer')
    throw new Error(`${file} is a version ${stored.version} ${noun}. Upgrade mcptether to open it.`);
  if (stored.kind === 'invalid') throw new Error(`${file} is not a mcptether ${noun} (${stored.problem}).`);
  return stored.data;
}

/** Like `readTextFile`, but a network folder that hangs holds up only this promise. */
async function readInBackground(file: string): Promise<TextFile> {
  const stats = await stat(file);
  if (!stats.isFile()) return notAFile(stats, await realpath(file));
  if (stats.size > MAX_CONFIG_BYTES) return tooLarge(MAX_CONFIG_BYTES);
  return { kind: 'text', ...decode(await readFile(file)) };
}

export async function loadSnapshot(file: string): Promise<Snapshot> {
  return loadStored(file, 'snapshot', () => snapshotSchema, await readInBackground(file).catch(failedRead));
}
