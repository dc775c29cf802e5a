import type { Writable } from 'node:stream';
import type { Bytes } from './wire/message.js';

/** One system call, however many pieces. */
export function writeBytes(stream: Writable, bytes: Bytes): void {
  if (!stream.writable) return;
  if (bytes.length > 1) stream.cork();
  for (const piece of bytes) stream.write(piece);
  if (bytes.length > 1) stream.uncork();
}
