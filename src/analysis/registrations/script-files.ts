// The JavaScript and TypeScript files of a server: what its launch starts, and what that imports from the project.
import { basename, resolve } from 'node:path';
import { realPath } from '../../files/folders.js';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import type { LaunchStep } from '../commands/launch-steps.js';
import { INSTALLED, kindOf, scriptModuleFile } from '../source/module-files.js';

const MAX_FILES = 300;
const RUNTIME = /^(?:node|nodejs|bun|deno|tsx|ts-node|npx|pnpm|yarn|bunx)$/;
export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
/** A match in a comment or a string only adds a file to look at. */
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.[^"'\n]*)["']/g;

function entryOf({ words: [command = '', ...args], cwd, program, shebang }: LaunchStep): string | undefined {
  if (RUNTIME.test(basename(command))) {
    const isPreloaded = (at: number): boolean => /^(?:-r|--require|--import|--loader)$/.test(args[at - 1] ?? '');
    const script = args.find((word, at) => SCRIPT_FILE.test(word) && !word.startsWith('-') && !isPreloaded(at));
    return script && resolve(cwd, script);
  }
  return /\b(?:node|bun|deno|tsx)\b/.test(shebang ?? '') ? program : undefined;
}

export function scriptFiles(steps: readonly LaunchStep[], extra: readonly string[]): string[] {
  const entries = [...steps.flatMap((step) => entryOf(step) ?? []), ...extra.filter((file) => SCRIPT_FILE.test(file))];
  const files = new Set(entries.map(realPath).filter((file) => kindOf(file) === 'file' && !INSTALLED.test(file)));
  for (const file of files) {
    const read = readTextFile(file, MEBIBYTE);
    for (const [, specifier = ''] of read.kind === 'text' ? read.text.matchAll(RELATIVE_IMPORT) : []) {
      const imported = files.size < MAX_FILES ? scriptModuleFile(specifier, file) : undefined;
      if (imported && SCRIPT_FILE.test(imported)) files.add(imported);
    }
  }
  return [...files];
}
