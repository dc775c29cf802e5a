/**
 * One line with its line feed, in the pieces in which it arrived. Messages are forwarded in this form, so no byte
 * changes.
 */
export type Bytes = readonly Buffer[];

export function toBuffer(bytes: Bytes): Buffer {
  return bytes.length === 1 && bytes[0] ? bytes[0] : Buffer.concat(bytes);
}

export function sizeOf(bytes: Bytes): number {
  return bytes.reduce((size, piece) => size + piece.length, 0);
}
