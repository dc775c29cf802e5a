// What a server's own source says about its tools: which it registers, and whether it may strip some itself.
import { basename, dirname, join, resolve } from 'node:path';
import { ancestors, realPath } from '../../files/folders.js';
import { MAX_BLOCKING_MS, type OverLimit, withinTime } from '../../files/parser-limits.js';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import type { StdioLaunch } from '../../model/launch.js';
import { stepsOf } from '../commands/launch-steps.js';
import { inspectSource } from '../source/inspect.js';
import { kindOf } from '../source/module-files.js';
import { runParser } from '../source/run-parser.js';
import type { ListReference } from '../whitelists/reference.js';
import { loadRegistrationFinder, type RegistrationJob, type Registrations } from './find-registrations.js';
import { SCRIPT_FILE, scriptFiles } from './script-files.js';

export type ServerSource = {
  readonly files: readonly string[];
  /** The whitelist is part of the server's source, or a file that the server is pointed at. */
  readonly holdsWhitelist: boolean;
  /** The source takes tools out of the SDK's registry. */
  readonly removesTools: boolean;
  /** Left out if there is no sign that the server filters its tools. */
  readonly registrations?: Registrations | OverLimit;
};

/** `this._registeredTools` is the SDK's own code, which a bundled server has too. */
const REMOVAL =
  /\.remove_tool\(|\._tools\.pop\(|\bdel [\w.]+\._tools\[|_manager\._tools\s*=[^=]|(?<!\bthis)(?:\.|\[["'])_registeredTools\b/;
/** What a server usually calls a whitelist of its own. */
const LIST_NAME = /\b(?:essential|allowed|enabled|minimal|core)_?tools\b|\btools?_?(?:white|allow)_?list\b/i;
/** A longer source is mostly a bundle, whose libraries have such names too, and takes seconds to parse. */
const MAX_GUESSED_LENGTH = MEBIBYTE / 4;

const packageOf = (file: string): string | undefined =>
  ancestors(dirname(file)).find((folder) => kindOf(join(folder, 'package.json')));

function isPartOfSource({ file, name }: ListReference, files: readonly string[], text: string): boolean {
  if (files.some((each) => realPath(each) === realPath(file))) return true;
  const [key = ''] = name?.split('.') ?? [];
  // The server may run from a build of the file.
  if (SCRIPT_FILE.test(file)) {
    const folder = packageOf(file);
    return key !== '' && folder !== undefined && folder === packageOf(files[0] ?? '/') && text.includes(key);
  }
  const isNamed = ['"', "'", '/'].some((before) =>
    ['"', "'"].some((after) => text.includes(before + basename(file) + after)),
  );
  return isNamed && (key === '*' || text.includes(key));
}

/** `lists` are the files in which the whitelist is written. `isKnownToFilter` says that the settings tell us so. */
export async function readServerSource(
  launch: StdioLaunch,
  extra: readonly string[],
  { lists, isKnownToFilter }: { readonly lists: readonly ListReference[]; readonly isKnownToFilter: boolean },
  signal?: AbortSignal,
): Promise<ServerSource> {
  const steps = withinTime(MAX_BLOCKING_MS, () => stepsOf(launch))?.result ?? [];
  const python = (await inspectSource(launch, extra, signal)).files.filter((file) => !SCRIPT_FILE.test(file));
  const files = python.length > 0 ? python : scriptFiles(steps, extra);
  const text = files
    .map((file) => readTextFile(file, MEBIBYTE))
    .map((read) => (read.kind === 'text' ? read.text : ''))
    .join('\n');
  const given = [...launch.args, ...Object.values(launch.env)].map((word) =>
    resolve(launch.cwd, word.replace(/^--[\w-]+=/, '')),
  );
  const holdsWhitelist = lists.some((list) => given.includes(list.file) || isPartOfSource(list, files, text));
  const removesTools = REMOVAL.test(text);
  const hasOwnList = lists.length === 0 && text.length <= MAX_GUESSED_LENGTH && LIST_NAME.test(text);
  if (!holdsWhitelist && !removesTools && !hasOwnList && !isKnownToFilter)
    return { files, holdsWhitelist, removesTools };
  const job: RegistrationJob = {
    kind: 'registrations',
    language: python.length > 0 ? 'python' : 'script',
    files,
    text,
  };
  const registrations = await runParser(job, await loadRegistrationFinder(job), { signal });
  return { files, holdsWhitelist, removesTools, registrations };
}
