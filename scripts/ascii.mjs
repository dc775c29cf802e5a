// One character beyond ASCII makes Node decode a whole file the slow way, and keep it at two bytes a character.

/**
 * Escapes what esbuild leaves unescaped: the characters in regular expressions and in `String.raw`, which the code uses
 * only for patterns. In a pattern, an escape means the same as its character.
 */
export function toAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
