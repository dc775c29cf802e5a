import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** `name` is a constant in source or a key in JSON or YAML; dots go further in. */
export type ListReference = { readonly file: string; readonly name?: string };

/** Reads `FILE[#NAME]`. A relative path starts at `folder`. */
export function parseReference(text: string, folder: string, home: string): ListReference {
  const absolute = (path: string): string =>
    path.startsWith('~/') ? join(home, path.slice(2)) : resolve(folder, path);
  const [, path, name] = /^(.+)#([^#/]*)$/s.exec(text) ?? [];
  // A file may have `#` in its own name.
  if (path === undefined || existsSync(absolute(text))) return { file: absolute(text) };
  return name ? { file: absolute(path), name } : { file: absolute(path) };
}
