import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { MAX_DEPTH, tooDeep } from '../../files/parser-limits.js';
import { type SourceRange, unknown, type StaticValue } from './value.js';

const spanOf = ({ offset, length }: Node): SourceRange => ({ from: offset, to: offset + length });

function convert(node: Node): StaticValue {
  const children = node.children ?? [];
  if (node.type === 'string') return { kind: 'text', at: node.offset, text: String(node.value) };
  if (node.type === 'array')
    return {
      kind: 'list',
      items: children.map(convert),
      literals: [{ layout: 'brackets', ...spanOf(node), items: children.map(spanOf) }],
    };
  if (node.type !== 'object') return unknown(node.offset, `${String(node.value)} is not a tool name or a list of them`);
  const entries = new Map<string, StaticValue>();
  for (const [key, value] of children.map((property) => property.children ?? [])) {
    if (!key || !value) continue;
    const name = String(key.value);
    entries.set(name, entries.has(name) ? unknown(key.offset, `the key "${name}" is there twice`) : convert(value));
  }
  return { kind: 'map', entries };
}

function checkDepth(text: string): void {
  const scanner = createScanner(text, true);
  let depth = 0;
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === '[' || first === '{') depth += 1;
    else if (first === ']' || first === '}') depth -= 1;
    if (depth > MAX_DEPTH) throw tooDeep(scanner.getTokenOffset());
  }
}

/** JSON, with comments and trailing commas allowed. */
export function readJsonList(text: string): StaticValue {
  checkDepth(text);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const what = printParseErrorCode(first.error).replace(/(?<=[a-z])[A-Z]/g, ' $&');
    return unknown(first.offset, `it is not valid JSON: ${what.toLowerCase()}`);
  }
  return root ? convert(root) : unknown(undefined, 'it is empty');
}
