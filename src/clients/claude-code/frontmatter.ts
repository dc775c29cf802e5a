import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { valueAt } from '../../model/record.js';

const MAX_LENGTH = 32 * 1024;
const MAX_NESTING = 100;

/** The parser is large and only subagents need it. Configs are read synchronously, so it cannot be imported on demand. */
const load: (id: '#yaml') => typeof Yaml = createRequire(import.meta.url);

/** The YAML parser is slow on long or deeply nested text. Such a list of tools is split into words instead. */
function isTooComplex(block: string): boolean {
  return block.length > MAX_LENGTH || block.split(/[[{]|[-?] (?= *[-?] )/).length > MAX_NESTING;
}

/**
 * Reads one key of a subagent's front matter. Descriptions often hold an unquoted colon, which is invalid YAML that
 * Claude Code accepts, so the front matter cannot be parsed as a whole.
 */
export function frontmatterField(frontmatter: string, key: string): unknown {
  const block = new RegExp(String.raw`^${key}:.*(?:\n(?:[ \t]|-|\]).*)*`, 'm').exec(frontmatter)?.[0];
  if (block === undefined) return undefined;
  const plain = block.slice(key.length + 1).trim();
  if (isTooComplex(block)) return plain.replace(/^\[|\]$|["']|(?<!\S)- /g, '');
  const { parse } = load('#yaml');
  try {
    return valueAt(parse(block, { logLevel: 'error' }), key);
  } catch {
    return plain;
  }
}
