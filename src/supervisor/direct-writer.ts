import { writeSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { valueAt } from '../model/record.js';
import { codeOf } from '../model/text.js';
import type { Bytes } from '../protocol/bytes.js';

/** False when it is certain that the reader is gone and got none of the line. */
export type DirectWriter = (bytes: Bytes) => boolean;

/** Node does not document where a child's pipe keeps its descriptor. Without one, lines take the stream. */
function descriptorOf(stream: Writable): number | undefined {
  const handle: unknown = Reflect.get(stream, '_handle');
  const fd: unknown = valueAt(stream, 'fd') ?? (handle instanceof Object ? Reflect.get(handle, 'fd') : undefined);
  return typeof fd === 'number' && fd >= 0 ? fd : undefined;
}

/**
 * While nothing is queued, a line goes straight to the descriptor. What that saves over a stream's write pays for
 * parsing the line. The stream takes whatever does not fit, and reports any error.
 */
export function directWriter(stream: Writable): DirectWriter {
  const fd = descriptorOf(stream);
  return (bytes) => {
    if (!stream.writable) return false;
    const [only] = bytes;
    if (only && bytes.length === 1 && fd !== undefined && stream.writableLength === 0) {
      let written = 0;
      let isBroken = false;
      try {
        written = writeSync(fd, only);
      } catch (error) {
        isBroken = codeOf(error) === 'EPIPE';
      }
      if (written < only.length) stream.write(only.subarray(written));
      return !isBroken;
    }
    stream.cork();
    for (const piece of bytes) stream.write(piece);
    stream.uncork();
    return true;
  };
}
