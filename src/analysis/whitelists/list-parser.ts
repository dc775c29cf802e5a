// Choosing and loading the parser for a whitelist's format. This runs on the main thread or in the parser thread.
import { extname } from 'node:path';
import { type EveryList, everyList } from './every-list.js';
import type { ListReference } from './reference.js';
import { type WhitelistContents, type ListsByServer, selectLists } from './select-lists.js';
import { readTextList } from './text-list.js';
import { type UnknownValue, unknown, type StaticValue } from './value.js';

export type ListFormat = 'text' | 'json' | 'yaml' | 'python' | 'script';

export function formatOf(text: string, file: string): ListFormat {
  const extension = extname(file).toLowerCase();
  if (/^\.py[iw]?$/.test(extension) || /^#!.*\b(?:python|uv )/.test(text)) return 'python';
  if (/^\.[cm]?[jt]sx?$/.test(extension) || /^#!.*\b(?:node|bun|deno|tsx)\b/.test(text)) return 'script';
  if (/^\.ya?ml$/.test(extension)) return 'yaml';
  return /^\.json[c5]?$/.test(extension) || /^\s*(?:\{|\[\s*["{\]])/.test(text) ? 'json' : 'text';
}

/** What to parse. With `forEdit`, the result also has every other list in the file, for checking an edit. */
export type ListJob = {
  readonly kind: 'whitelist';
  readonly text: string;
  readonly reference: ListReference;
  readonly forEdit: boolean;
};

export type ParsedList = (ListsByServer & { readonly everyList?: EveryList }) | UnknownValue;

async function loadReader({ text, reference: { file, name } }: ListJob): Promise<() => WhitelistContents> {
  const ofData = (read: (text: string) => StaticValue) => (): WhitelistContents => {
    const root = read(text);
    return { selected: selectLists(root, name), root };
  };
  switch (formatOf(text, file)) {
    case 'text':
      return ofData(
        name === undefined
          ? readTextList
          : () =>
              unknown(
                undefined,
                `#${name} needs a Python, JavaScript, TypeScript, JSON or YAML file, and this is read as text`,
              ),
      );
    case 'json':
      return ofData((await import('./json-list.js')).readJsonList);
    case 'yaml':
      return ofData((await import('./yaml-list.js')).readYamlList);
    case 'python': {
      const { readPythonList } = await import('./python-source.js');
      return () => readPythonList(text, name);
    }
    case 'script': {
      const { readScriptList } = await import('./script-source.js');
      return () => readScriptList(text, name, file);
    }
  }
}

/**
 * Imports the parser for the file's format. Returns the parsing as a synchronous function, which can run under a time
 * limit.
 */
export async function loadListParser(job: ListJob): Promise<() => ParsedList> {
  const read = await loadReader(job);
  return () => {
    const { selected, root, exports } = read();
    return job.forEdit && selected.kind === 'lists' ? { ...selected, everyList: everyList(root, exports) } : selected;
  };
}
