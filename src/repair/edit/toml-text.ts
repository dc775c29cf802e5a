// smol-toml writes whole documents; an edit needs one key or one inline value.
import type { KeyPath } from '../../files/document.js';
import { isRecord } from '../../model/record.js';

export function tomlKey(keys: KeyPath): string {
  return keys.map((key) => (/^[\w-]+$/.test(key) ? key : tomlValue(key))).join('.');
}

/** `literal` prefers 'single quotes', where they can hold the text. */
export function tomlValue(value: unknown, literal = false): string {
  if (Array.isArray(value)) return `[${value.map((item) => tomlValue(item, literal)).join(', ')}]`;
  if (isRecord(value)) {
    const pairs = Object.entries(value).map(([key, item]) => `${tomlKey([key])} = ${tomlValue(item, literal)}`);
    return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
  }
  if (literal && typeof value === 'string' && !/['\p{Cc}]/u.test(value)) return `'${value}'`;
  return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}
