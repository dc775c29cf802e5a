import { extname } from 'node:path';
import { withLineFeeds } from '../source/syntax.js';
import type { ListReference } from './reference.js';
import { type Shape, shapeOf } from './shape.js';
import { readTextList } from './text-list.js';
import { type Unknown, unknown } from './value.js';

export type Format = 'text' | 'json' | 'yaml' | 'python' | 'script';

export function formatOf(text: string, file: string): Format {
  const extension = extname(file).toLowerCase();
  if (/^\.py[iw]?$/.test(extension) || /^#!.*\b(?:python|uv )/.test(text)) return 'python';
  if (/^\.[cm]?[jt]sx?$/.test(extension) || /^#!.*\b(?:node|bun|deno|tsx)\b/.test(text)) return 'script';
  if (/^\.ya?ml$/.test(extension)) return 'yaml';
  return /^\.json[c5]?$/.test(extension) || /^\s*(?:\{|\[\s*["{\]])/.test(text) ? 'json' : 'text';
}

async function shapeIn(text: string, { file, name }: ListReference): Promise<Shape | Unknown> {
  switch (formatOf(text, file)) {
    case 'text':
      return name === undefined
        ? shapeOf(readTextList(text), undefined)
        : unknown(
            undefined,
            `#${name} needs a Python, JavaScript, TypeScript, JSON or YAML file, and this is read as text`,
          );
    case 'json':
      return shapeOf((await import('./json-list.js')).readJsonList(text), name);
    case 'yaml':
      return shapeOf((await import('./yaml-list.js')).readYamlList(text), name);
    case 'python':
      return (await import('./python-source.js')).readPythonList(text, name);
    case 'script':
      return (await import('./script-source.js')).readScriptList(text, name, file);
  }
}

/** The lists in a file's text. Only the parser for its format is loaded. */
export async function parseList(text: string, reference: ListReference): Promise<Shape | Unknown> {
  if (text.includes('\0')) return unknown(undefined, 'it is not a text file');
  try {
    return await shapeIn(withLineFeeds(text), reference);
  } catch (error) {
    if (error instanceof RangeError) return unknown(undefined, 'it is nested too deeply to read');
    throw error;
  }
}
