/** FNV-1a, for names of files. `node:crypto` would cost every wrapper memory. */
export function shortHash(text: string): string {
  const hash = Buffer.from(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01_00_01_93), 0x81_1c_9d_c5);
  return (hash >>> 0).toString(36);
}
