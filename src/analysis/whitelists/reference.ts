import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { MEBIBYTE } from '../../files/text-file.js';

export const MAX_LIST_BYTES = 4 * MEBIBYTE;

export type ListReference = {
  readonly file: string;
  /** A constant in source or a key in JSON or YAML; dots go further in. */
  readonly name?: string;
  /** For an untrusted project, the folder that every file must lie in. Otherwise it could make us print any file. */
  readonly confinedTo?: string;
  /** What a pipe or standard input held. It can be read only once, and `file` is then just its name. */
  readonly piped?: string;
};

/** Reads `FILE[#NAME]`. A relative path starts at `folder`. */
export function parseReference(text: string, folder: string, home: string): ListReference {
  const absolute = (path: string): string =>
    path.startsWith('~/') ? join(home, path.slice(2)) : resolve(folder, path);
  const [, path, name] = /^(.+)#([^#/]*)$/s.exec(text) ?? [];
  // A file may have `#` in its own name.
  if (path === undefined || existsSync(absolute(text))) return { file: absolute(text) };
  return name ? { file: absolute(path), name } : { file: absolute(path) };
}
