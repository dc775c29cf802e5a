import { parseJson } from '../model/record.js';
import { otherEnd } from './spans.js';

/** Far below the depth at which JSON.stringify runs out of stack, and far above that of any field that we read. */
const MAX_DEPTH = 500;

/** Whether it has too few to be nested too deeply, as nearly every message has. That is far quicker to tell than depth. */
function hasFewBrackets(text: string): boolean {
  if (text.length <= MAX_DEPTH) return true;
  const opening = /[{[]/g;
  for (let found = 0; found <= MAX_DEPTH; found++) if (!opening.test(text)) return true;
  return false;
}

/**
 * Parses JSON, with null in place of whatever is nested too deeply. Millions of levels would take JSON.parse seconds
 * and gigabytes. This affects only what we read: a message is forwarded as the bytes that arrived.
 */
export function parseShallow(text: string): unknown {
  if (hasFewBrackets(text)) return parseJson(text);
  let kept = '';
  let from = 0;
  for (let at = 0, depth = 0; at < text.length; at++) {
    const character = text[at];
    const opens = character === '{' || character === '[';
    if (character === '"' || (opens && depth === MAX_DEPTH)) {
      const end = otherEnd(text, at, 1);
      if (end < 0) return undefined;
      if (opens) {
        kept += `${text.slice(from, at)}null`;
        from = end + 1;
      }
      at = end;
    } else if (opens) depth += 1;
    else if ((character === '}' || character === ']') && --depth < 0) return undefined;
  }
  return parseJson(kept + text.slice(from));
}
