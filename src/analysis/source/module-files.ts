// Finding the file that an import names, in Python and in JavaScript.
import { statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ancestors } from '../../files/folders.js';

const MAX_MODULE_PARTS = 20;
const SCRIPT_EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'];
const PROJECT_MARKERS = ['pyproject.toml', 'setup.py', '.git'];

/** Matches the path of a library's file, as opposed to the project's own. */
export const INSTALLED = /\/(?:site-packages|dist-packages|node_modules|lib\/python\d[\d.]*)\//;

export function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? 'file' : stats?.isDirectory() ? 'folder' : undefined;
  } catch {
    return undefined;
  }
}

/** The files that importing `a.b.c` runs, from the first folder that has `a`. */
export function filesOfModule(dotted: string, folders: readonly string[]): string[] {
  const parts = dotted.split('.').filter(Boolean).slice(0, MAX_MODULE_PARTS);
  const candidates = (folder: string): string[] =>
    parts.flatMap((_, at) => {
      const path = join(folder, ...parts.slice(0, at + 1));
      return [join(path, '__init__.py'), `${path}.py`].filter((file) => kindOf(file) === 'file').slice(0, 1);
    });
  return folders.map(candidates).find((files) => files.length > 0) ?? [];
}

/** Where Python may look for the top-level package `name`, when only a file of the project is known and no launch. */
function likelyRoots(file: string, name: string): string[] {
  const folders = ancestors(dirname(file));
  const abovePackage = folders.find((folder) => !kindOf(join(folder, '__init__.py')));
  const project = folders.find((folder) => PROJECT_MARKERS.some((marker) => kindOf(join(folder, marker))));
  return [
    ...(abovePackage ? [abovePackage] : []),
    dirname(file),
    ...folders.filter((folder) => basename(folder) === name).map((folder) => dirname(folder)),
    ...(project ? [project, join(project, 'src')] : []),
  ];
}

/** The file of a Python module. `dotted` may have leading dots. `entry` is the file that the reading began with. */
export function pythonModuleFile(dotted: string, importer: string, entry: string): string | undefined {
  const dots = /^\.*/.exec(dotted)?.[0].length ?? 0;
  const parts = dotted.split('.').filter(Boolean);
  const folders =
    dots > 0
      ? [resolve(importer, '../'.repeat(dots))]
      : [entry, importer].flatMap((file) => likelyRoots(file, parts[0] ?? ''));
  return folders
    .map((folder) => join(folder, ...parts))
    .flatMap((path) => [join(path, '__init__.py'), ...(parts.length > 0 ? [`${path}.py`] : [])])
    .find((file) => kindOf(file) === 'file');
}

/** The file that a relative specifier names. In TypeScript, `./a.js` means `./a.ts`. */
export function scriptModuleFile(specifier: string, importer: string): string | undefined {
  if (!/^\.\.?(?:\/|$)/.test(specifier)) return undefined;
  const path = resolve(dirname(importer), specifier);
  const typed = path.replace(/\.([cm]?)js(x?)$/, '.$1ts$2');
  return [
    ...(/\.[cm]?tsx?$/.test(importer) ? [typed, path] : [path, typed]),
    ...[path, join(path, 'index')].flatMap((stem) => SCRIPT_EXTENSIONS.map((extension) => stem + extension)),
  ].find((file) => kindOf(file) === 'file');
}
