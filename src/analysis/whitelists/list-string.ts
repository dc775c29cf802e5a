// A list written as one string, as in a workflow's `allowed_tools` or a subagent's `tools:`.
import { splitRules } from '../../model/tool-rules.js';
import { type StaticValue, type TextValue, unknown } from './value.js';

/** `--allowedTools` and its values, in a string of Claude Code's arguments. */
const ALLOWED_TOOLS_FLAG = /--allowed-?tools(?:[=\s]+(?:"[^"]*"|'[^']*'|[^\s"'-]\S*))+/gi;

export function namesInString({ text, at }: TextValue): StaticValue {
  const isCommandLine = /^\s*--\w/m.test(text) || /\s--allowed-?tools/i.test(text);
  const values = isCommandLine
    ? text
        .match(ALLOWED_TOOLS_FLAG)
        ?.map((flag) => flag.replace(/^[\w-]+=?/, ''))
        .join(' ')
    : text.replace(/^\s*#.*/gm, '');
  if (values === undefined) return unknown(at, 'these arguments have no --allowedTools');
  const names = splitRules(values.replace(/["']/g, ' '));
  if (names.some((name) => /^[^(]*\$/.test(name)))
    return unknown(at, 'a variable in this list cannot be known without running the file');
  return { kind: 'list', items: names.map((name) => ({ kind: 'text', at, text: name })), literals: [] };
}
