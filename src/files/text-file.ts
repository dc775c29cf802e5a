import { closeSync, constants, fstatSync, openSync, readSync, realpathSync, type Stats, statSync } from 'node:fs';
import { codeOf, messageOf } from '../model/text.js';

export const MEBIBYTE = 1024 * 1024;

export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'latin1';

export type TextFile =
  | { readonly kind: 'missing' }
  | { readonly kind: 'unreadable'; readonly reason: string; readonly isOurLimit?: boolean }
  | { readonly kind: 'text'; readonly text: string; readonly encoding: Encoding };

const REASONS: Readonly<Record<string, string>> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ELOOP: 'a loop of symbolic links',
};

/** The text without its byte-order mark. PowerShell writes UTF-16, and older editors a Western code page. */
export function decode(bytes: Buffer): { readonly text: string; readonly encoding: Encoding } {
  const [first, second, third] = bytes;
  if (first === 0xef && second === 0xbb && third === 0xbf)
    return { text: bytes.toString('utf8', 3), encoding: 'utf-8-bom' };
  const little = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  if (little || (first === 0xfe && second === 0xff) || (first === 0 && second !== 0 && second !== undefined)) {
    const encoding = little ? 'utf-16le' : 'utf-16be';
    return { text: new TextDecoder(encoding).decode(bytes), encoding };
  }
  try {
    return { text: new TextDecoder('utf-8', { fatal: true }).decode(bytes), encoding: 'utf-8' };
  } catch {
    return { text: bytes.toString('latin1'), encoding: 'latin1' };
  }
}

/**
 * Undefined if the file exceeds the limit. Its reported size is only a guess: it can grow, and virtual files report 0.
 */
function readAtMost(descriptor: number, limit: number): Buffer | undefined {
  const { size } = fstatSync(descriptor);
  const chunks: Buffer[] = [];
  for (let total = 0; size <= limit && total <= limit; ) {
    const chunk = Buffer.allocUnsafe(Math.max(size - total, 4096));
    const length = readSync(descriptor, chunk);
    if (length === 0) return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
    chunks.push(chunk.subarray(0, length));
    total += length;
  }
  return undefined;
}

/** What stands for the text of something that is not a regular file. */
export function notAFile(stats: Stats, realPath: string): TextFile {
  if (stats.isDirectory()) return { kind: 'unreadable', reason: 'it is a folder' };
  if (realPath === '/dev/null') return { kind: 'text', text: '', encoding: 'utf-8' };
  return { kind: 'unreadable', reason: 'it is not a regular file', isOurLimit: true };
}

export function tooLarge(limit: number): TextFile {
  return { kind: 'unreadable', reason: `it is larger than ${limit / MEBIBYTE} MiB`, isOurLimit: true };
}

export function failedRead(error: unknown): TextFile {
  const code = codeOf(error) ?? '';
  if (code === 'ENOENT' || code === 'ENOTDIR') return { kind: 'missing' };
  return { kind: 'unreadable', reason: REASONS[code] ?? messageOf(error) };
}

/** Never throws. Never opens a named pipe or a device: reading could block, or consume data meant for a client. */
export function readTextFile(file: string, limit: number): TextFile {
  let descriptor: number | undefined;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return notAFile(stats, realpathSync(file));
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    const bytes = readAtMost(descriptor, limit);
    return bytes ? { kind: 'text', ...decode(bytes) } : tooLarge(limit);
  } catch (error) {
    return failedRead(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** One-based line and column of an offset. */
export function positionOf(text: string, offset: number): { readonly line: number; readonly column: number } {
  let line = 1;
  let start = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) {
    line += 1;
    start = at + 1;
  }
  return { line, column: offset - start + 1 };
}

/** The first line of a file that may be huge, as far as its first 8 KiB go; empty if it cannot be read. */
export function firstLine(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    const head = Buffer.alloc(8192);
    const length = readSync(descriptor, head);
    // The file is often a binary, which is slow to decode.
    const lineEnd = head.indexOf('\n');
    return head.toString('utf8', 0, lineEnd < 0 ? length : lineEnd);
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
