// Reading a file as bytes, and encoding edited text in the same way as the original.
import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { ancestors } from '../../files/folders.js';
import { decode, MEBIBYTE } from '../../files/text-file.js';
import { codeOf } from '../../model/text.js';

const MAX_FILE_BYTES = 128 * MEBIBYTE;

/** Undefined for a file that does not exist. Throws for one that cannot be read. */
export function readBytes(file: string): Buffer | undefined {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES)
      throw new Error(`${file} is not a regular file of a usual size`);
    return readFileSync(file);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function sameBytes(a: Buffer | undefined, b: Buffer | undefined): boolean {
  return a && b ? a.equals(b) : a === b;
}

/** `text` in the encoding of `original`, with its byte-order mark if it has one. */
export function encodeLike(original: Buffer | undefined, text: string): Buffer {
  if (!original) return Buffer.from(text);
  const { encoding } = decode(original);
  if (encoding === 'utf-8') return Buffer.from(text);
  if (encoding === 'utf-8-bom') return Buffer.from(`\ufeff${text}`);
  if (encoding === 'latin1') return Buffer.from(text, 'latin1');
  const marked = [0xfffe, 0xfeff].includes(original.readUInt16BE(0));
  const bytes = Buffer.from(marked ? `\ufeff${text}` : text, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Also checks the mode bits, since a rename would replace a read-only file and `access` allows root anything. */
export function isWritable(target: string): boolean {
  try {
    accessSync(ancestors(dirname(target)).find((folder) => existsSync(folder)) ?? target, constants.W_OK);
    if (!existsSync(target)) return true;
    accessSync(target, constants.W_OK);
    return (statSync(target).mode & 0o222) !== 0;
  } catch {
    return false;
  }
}
