import type { Writable } from 'node:stream';
import { codeOf } from '../model/text.js';
import type { Bytes } from '../protocol/bytes.js';

/** Writes one line. Returns false when it is certain that the reader is gone and did not get it. */
export function writeLine(stream: Writable, bytes: Bytes): boolean {
  if (!stream.writable) return false;
  stream.cork();
  for (const piece of bytes) stream.write(piece);
  stream.uncork();
  // An idle pipe is written to at once, so a dead reader shows here before the 'error' or 'exit' event arrives.
  return codeOf(stream.errored) !== 'EPIPE';
}
