import { Composer, type CST, isAlias, isMap, isNode, isScalar, isSeq, Lexer, Parser } from 'yaml';
import { MAX_DEPTH, tooDeep } from '../../files/parser-limits.js';
import { type SourceRange, unknown, type StaticValue } from './value.js';

function spanOf(node: unknown): SourceRange {
  const [from = 0, to = 0] = (isNode(node) && node.range) || [];
  return { from, to };
}

function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

/** YAML with its anchors and merge keys. Every scalar is text, so that a tool may be called `on` or `404`. */
export function readYamlList(text: string): StaticValue {
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  const [document, second] = composer.compose(tokensOf(text), true, text.length);
  if (!document) return unknown(undefined, 'it is empty');
  if (second) return unknown(second.range[0], 'it holds more than one YAML document');
  const [first] = document.errors;
  if (first) return unknown(first.pos[0], `it is not valid YAML: ${first.message}`);
  if (document.contents === null) return unknown(undefined, 'it is empty');
  const anchors = new Map<string, StaticValue>();

  function build(node: unknown): StaticValue {
    const span = spanOf(node);
    if (isAlias(node))
      return (
        anchors.get(node.source) ??
        unknown(span.from, `*${node.source} names no earlier anchor. Quote a glob that starts with *`)
      );
    if (isNode(node) && node.tag && !/:(?:str|seq|map)$/.test(node.tag))
      return unknown(span.from, `the tag ${node.tag} is not understood`);
    if (isSeq(node)) {
      const layout = node.flow ? 'brackets' : 'lines';
      return {
        kind: 'list',
        items: node.items.map(convert),
        literals: [{ layout, ...span, items: node.items.map(spanOf) }],
      };
    }
    if (isMap(node)) {
      const entries = new Map<string, StaticValue>();
      const written = new Set<string>();
      for (const pair of node.items) {
        const key = isScalar(pair.key) ? String(pair.key.value) : '';
        const value =
          pair.value === null ? unknown(spanOf(pair.key).from, `"${key}" has no value`) : convert(pair.value);
        if (written.has(key)) return unknown(spanOf(pair.key).from, `the key "${key}" is there twice`);
        if (isScalar(pair.key)) written.add(key);
        if (key !== '<<') entries.set(key, value);
        else
          for (const merged of value.kind === 'list' ? value.items : [value]) {
            if (merged.kind !== 'map') return unknown(spanOf(pair.key).from, '<< can merge only mappings');
            for (const [name, item] of merged.entries) if (!entries.has(name)) entries.set(name, item);
          }
      }
      return { kind: 'map', entries };
    }
    if (isScalar(node) && !(node.type === 'PLAIN' && /^(?:~|null|)$/.test(String(node.value))))
      return { kind: 'text', at: span.from, text: String(node.value) };
    return unknown(span.from, 'a value is missing here. Write [] for a list with no tools');
  }

  function convert(node: unknown): StaticValue {
    const value = build(node);
    if (isNode(node) && !isAlias(node) && node.anchor) anchors.set(node.anchor, value);
    return value;
  }

  return convert(document.contents);
}
