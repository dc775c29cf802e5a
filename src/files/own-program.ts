// Whether the words before `wrap` start mcptether. Other programs are called cli.js and have a `wrap` command too.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { parseJson, valueAt } from '../model/record.js';

/** The command, or the package as a runner takes it: with a version, as a tarball, or by its git address. */
const OUR_NAME = /(?:^|[/:=])mcptether(?:\.git|\.[cm]?js|-\d[^/]*\.tgz)?(?:[@#].*)?$/;
/** A path in an install, in a clone, or in `~/.local/share/mcptether`, where `fix --wrap` copies the program. */
const IN_OUR_FOLDER = /(?:^|\/)mcptether[^/]*\/(?:[^/]+\/)?cli\.js$/;
/** The comment that the build puts in cli.js, or the line with which release 0.1.0's cli.js starts the program. */
const OUR_ENTRY = /^\/\/ mcptether executable$|^require\('\.\/chunk-loader\.js'\)\.\w+\('\.\/chunks\/cli-/m;
const MAX_FILE_SIZE = 64 * 1024;

/**
 * The cli.js files already recognised as mcptether's. Running wrappers are matched at every poll, which must not read
 * the file again, and they stay recognised if their install is removed meanwhile.
 */
const confirmed = new Set<string>();

/** The file's text; undefined if it is missing. Empty if it is large or not a regular file, and so cannot be ours. */
function smallText(file: string): string | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_FILE_SIZE ? readFileSync(file, 'utf8') : '';
  } catch {
    return undefined;
  }
}

/** `fix --wrap` writes the full paths of Node and of cli.js. Such a line is ours unless it points into another package. */
function wasWrittenByUs([node = '', cli = '', ...rest]: readonly string[]): boolean {
  if (rest.length > 0 || !/^\/.*\/node(?:js|-?\d+)?$/.test(node) || !isAbsolute(cli)) return false;
  if (cli.includes('/node_modules/')) return false;
  const manifest = [dirname(cli), dirname(dirname(cli))].map((folder) => join(folder, 'package.json')).find(existsSync);
  const name = manifest && valueAt(parseJson(smallText(manifest) ?? ''), 'name');
  return name === undefined || name === 'mcptether';
}

/** A cli.js that exists is recognised by its contents, and a missing one by its path. */
export function startsMcptether(launcher: readonly string[], cwd?: string): boolean {
  const program = launcher.findLast((word) => !word.startsWith('-')) ?? '';
  if (OUR_NAME.test(program)) return true;
  if (!/(?:^|\/)cli\.js$/.test(program)) return false;
  const file = cwd === undefined ? program : resolve(cwd, program);
  if (confirmed.has(file)) return true;
  const text = isAbsolute(file) ? smallText(file) : undefined;
  if (text === undefined) return IN_OUR_FOLDER.test(program) || wasWrittenByUs(launcher);
  if (OUR_ENTRY.test(text)) confirmed.add(file);
  return confirmed.has(file);
}
