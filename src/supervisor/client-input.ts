import { fstatSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';

/**
 * Reads stdin. `onread` spares each message the stream's buffering and an allocation of 64 KiB, but only a pipe or a
 * socket has it.
 */
export function readClient(onChunk: (chunk: Buffer) => void): Readable {
  const stats = fstatSync(0);
  if (!stats.isSocket() && !stats.isFIFO()) return process.stdin.on('data', onChunk);
  const buffer = Buffer.allocUnsafe(64 * 1024);
  const callback = (size: number): boolean => {
    const chunk = Buffer.allocUnsafe(size);
    chunk.set(new Uint8Array(buffer.buffer, buffer.byteOffset, size));
    onChunk(chunk);
    return true;
  };
  const options = { fd: 0, readable: true, writable: false, onread: { buffer, callback } };
  return new Socket(options).resume();
}
