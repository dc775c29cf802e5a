// Choosing and loading the parser for a whitelist's format. This runs on the main thread or in the parser thread.
import { extname } from 'node:path';
import { type EveryList, everyList } from './every-list.js';
import { frontMatterOf, isolateField } from './front-matter.js';
import type { ListReference } from './reference.js';
import { type WhitelistContents, type ListsByServer, selectLists } from './select-lists.js';
import { readTextList } from './text-list.js';
import { type UnknownValue, unknown, type StaticValue } from './value.js';

export type ListFormat = 'text' | 'json' | 'yaml' | 'python' | 'script';

const isMarkdown = (file: string): boolean => /\.(?:md[cx]?|markdown)$/i.test(file);

export function formatOf(text: string, file: string): ListFormat {
  const extension = extname(file).toLowerCase();
  if (/^\.py[iw]?$/.test(extension) || /^#!.*\b(?:python|uv )/.test(text)) return 'python';
  if (/^\.[cm]?[jt]sx?$/.test(extension) || /^#!.*\b(?:node|bun|deno|tsx)\b/.test(text)) return 'script';
  if (/^\.ya?ml$/.test(extension) || (isMarkdown(file) && frontMatterOf(text))) return 'yaml';
  return /^\.json[c5]?$/.test(extension) || /^\s*(?:\{|\[\s*["{\]])/.test(text) ? 'json' : 'text';
}

/** What to parse. With `forEdit`, the result also has every other list in the file, for checking an edit. */
export type ListJob = {
  readonly kind: 'whitelist';
  readonly text: string;
  readonly reference: ListReference;
  readonly forEdit: boolean;
};

export type ParsedList = ((ListsByServer & { readonly everyList?: EveryList }) | UnknownValue) &
  Pick<WhitelistContents, 'imported'>;

async function loadReader({ text, reference: { file, name, confinedTo } }: ListJob): Promise<() => WhitelistContents> {
  const ofData =
    (read: (text: string) => StaticValue, path = name) =>
    (): WhitelistContents => {
      const root = read(text);
      return { selected: selectLists(root, path, { splitStrings: true }), root };
    };
  const format = formatOf(text, file);
  switch (format) {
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
    case 'yaml': {
      const { readYamlList } = await import('./yaml-list.js');
      if (!isMarkdown(file)) return ofData(readYamlList);
      const { yaml, path } = isolateField(frontMatterOf(text) ?? '', name);
      return ofData(() => readYamlList(yaml), path);
    }
    case 'python':
    case 'script': {
      const [{ loadLanguage, Modules }, { readConstant }] = await Promise.all([
        import('./modules.js'),
        import('./constants.js'),
      ]);
      const language = await loadLanguage(format);
      return () => readConstant(new Modules(language, file, confinedTo), file, text, name);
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
    const { selected, root, exports, imported } = read();
    return job.forEdit && selected.kind === 'lists'
      ? { ...selected, everyList: everyList(root, exports) }
      : { ...selected, imported };
  };
}
