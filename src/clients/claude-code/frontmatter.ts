import { parse } from 'yaml';
import { valueAt } from '../../model/record.js';

/** People write descriptions with colons in them, which is not YAML. The client reads those files, so we take one key at a time. */
export function frontmatterField(frontmatter: string, key: string): unknown {
  const block = new RegExp(String.raw`^${key}:.*(?:\n(?:[ \t]|-|\]).*)*`, 'm').exec(frontmatter)?.[0];
  try {
    return block === undefined ? undefined : valueAt(parse(block, { logLevel: 'error' }), key);
  } catch {
    return block?.slice(key.length + 1).trim();
  }
}
