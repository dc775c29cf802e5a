// A whitelist named on the command line, which may be standard input or a pipe.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { decode, MEBIBYTE } from '../../files/text-file.js';
import type { Host } from '../../model/host.js';
import { codeOf } from '../../model/text.js';
import { type ListReference, MAX_LIST_BYTES, parseReference } from './reference.js';

const STANDARD_INPUT = /^(?:-|\/dev\/stdin)(?:#(.*))?$/s;
const RETRY_MS = 10;

function readToEnd(descriptor: number, given: string): string {
  const bytes = Buffer.allocUnsafe(MAX_LIST_BYTES + 1);
  let size = 0;
  for (let length = -1; length !== 0 && size < bytes.length; ) {
    try {
      length = readSync(descriptor, bytes, size, bytes.length - size, null);
      size += length;
    } catch (error) {
      // Whoever made the pipe may have left it in non-blocking mode.
      if (codeOf(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
  if (size > MAX_LIST_BYTES) throw new Error(`--whitelist ${given} is larger than ${MAX_LIST_BYTES / MEBIBYTE} MiB.`);
  const { text } = decode(bytes.subarray(0, size));
  if (text.trim() === '')
    throw new Error(
      `--whitelist ${given} is empty. Check the command that writes it; for a list with no tools, write [].`,
    );
  return text;
}

/** Reads `FILE[#NAME]` or `-[#NAME]`. A pipe is read to its end here. */
export function referenceFromFlag(given: string, { cwd, home }: Host): ListReference {
  const input = STANDARD_INPUT.exec(given);
  if (input) {
    if (isatty(0)) throw new Error(`--whitelist ${given} reads standard input, which is a terminal. Pipe the list in.`);
    return { file: 'standard input', name: input[1] || undefined, piped: readToEnd(0, given) };
  }
  const reference = parseReference(given, cwd, home);
  const stats = statSync(reference.file, { throwIfNoEntry: false });
  if (!stats) throw new Error(`--whitelist ${reference.file} does not exist.`);
  if (!stats.isFIFO()) return reference;
  const descriptor = openSync(reference.file, 'r');
  try {
    return { ...reference, piped: readToEnd(descriptor, given) };
  } finally {
    closeSync(descriptor);
  }
}
