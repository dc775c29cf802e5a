// Translating the top level of a Python file into the statements of program.ts.
import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import { parseTree } from '../source/parse-tree.js';
import { childrenOf, itemsOf, splitAt, textOf } from '../source/syntax-nodes.js';
import { importsIn } from '../source/python-imports.js';
import {
  type Expression,
  importAs,
  needsRunning,
  type Operator,
  type ParsedProgram,
  rootOf,
  type Statement,
  unescaped,
} from './program.js';
import { unknown } from './value.js';
import { pythonScoping } from './scoping.js';

const OPERATORS = new Map<string, Operator | 'plus'>([
  ['|', 'union'],
  ['+', 'plus'],
  ['-', 'minus'],
  ['&', 'intersect'],
]);
const PURE_METHODS = new Map<string, Operator>([
  ['union', 'union'],
  ['difference', 'minus'],
  ['intersection', 'intersect'],
]);
/** `one` marks the methods that take a name, where the others take collections. */
const CHANGING_METHODS = new Map<string, { operator: Operator; one?: boolean }>([
  ['add', { operator: 'union', one: true }],
  ['append', { operator: 'union', one: true }],
  ['update', { operator: 'union' }],
  ['extend', { operator: 'union' }],
  ['discard', { operator: 'minus', one: true }],
  ['remove', { operator: 'remove', one: true }],
  ['difference_update', { operator: 'minus' }],
  ['intersection_update', { operator: 'intersect' }],
]);

class PythonReader {
  constructor(private readonly source: string) {}

  statements(node: SyntaxNode): Statement[] {
    const children = childrenOf(node);
    const [first, second] = children;
    switch (node.name) {
      case 'Script':
      case 'StatementGroup':
        return children.flatMap((child) => this.statements(child));
      case 'ImportStatement':
        return importsIn(node, this.source).flatMap(({ module, name, alias, at }): Statement | Statement[] => {
          if (name === '*') return { kind: 'import-all', at, module, replaces: true };
          if (name !== undefined) return importAs(alias, { kind: 'import', at, module, path: [name] });
          // `import a.b` runs `a.b` and binds `a`.
          const [bound = alias] = alias.split('.');
          const whole = importAs(alias, { kind: 'import', at, module, path: [] });
          return bound === alias ? whole : [whole, importAs(bound, { kind: 'import', at, module: bound, path: [] })];
        });
      case 'AssignStatement': {
        const sides = splitAt(
          children.filter(({ name }) => name !== 'TypeDef'),
          'AssignOp',
        );
        const value = this.#expressionOrTuple(sides.pop() ?? [], node.from);
        const targets = sides.map((side) => this.#expressionOrTuple(side, node.from)).filter(rootOf);
        return [{ kind: 'assign', targets, value }];
      }
      case 'UpdateStatement': {
        const operator = OPERATORS.get(textOf(this.source, second).slice(0, -1));
        if (!first || !operator) return [];
        const operand = this.#expressionOrTuple(children.slice(2), node.from);
        return [{ kind: 'change', at: node.from, target: this.expression(first), operator, operand, rebinds: true }];
      }
      case 'ExpressionStatement':
        return first?.name === 'CallExpression' && !second ? this.#changes(first) : [];
      default:
        return [];
    }
  }

  #changes(call: SyntaxNode): Statement[] {
    const { receiver, method, args } = this.#callParts(call);
    const change = CHANGING_METHODS.get(method);
    if (!receiver || !change || !rootOf(receiver)) return [];
    return args.map((value) => ({
      kind: 'change',
      at: call.from,
      target: receiver,
      operator: change.operator,
      operand: change.one ? { kind: 'list', parts: [{ at: call.from, value }] } : value,
    }));
  }

  #callParts(call: SyntaxNode): { receiver?: Expression; method: string; args: Expression[] } {
    const [callee, list] = childrenOf(call);
    const args = (list ? itemsOf(list) : []).map(([only, more]) =>
      only && !more ? this.expression(only) : needsRunning((only ?? call).from, 'this argument'),
    );
    const property = callee?.getChild('PropertyName');
    if (!property || !callee?.firstChild) return { method: textOf(this.source, callee), args };
    return { receiver: this.expression(callee.firstChild), method: textOf(this.source, property), args };
  }

  #call(node: SyntaxNode): Expression {
    const at = node.from;
    const { receiver, method, args } = this.#callParts(node);
    const [first, second] = args;
    const operator = PURE_METHODS.get(method);
    if (!receiver && /^(?:set|frozenset|list|tuple|sorted)$/.test(method) && !second)
      return {
        kind: 'copy',
        at,
        of: first ?? { kind: 'list', parts: [] },
        frozen: /^(?:frozenset|tuple)$/.test(method),
      };
    if (receiver && (operator || (method === 'copy' && !first))) {
      const copy: Expression = {
        kind: 'combine',
        at,
        operator: 'union',
        left: receiver,
        right: { kind: 'list', parts: [] },
      };
      return args.reduce<Expression>(
        (left, right) => ({ kind: 'combine', at, operator: operator ?? 'union', left, right }),
        copy,
      );
    }
    if (receiver && method === 'keys' && !first) return { kind: 'copy', at, of: receiver };
    if (receiver && method === 'split' && !second && (!first || (first.kind === 'text' && first.text !== '')))
      return { kind: 'split', at, of: receiver, separator: first?.kind === 'text' ? first.text : undefined };
    return needsRunning(at, `the result of ${/^\w+$/.test(method) ? `${method}()` : 'this call'}`);
  }

  /** One expression, or a tuple without brackets. */
  #expressionOrTuple(nodes: readonly SyntaxNode[], at: number): Expression {
    const [only, more] = nodes;
    if (!only) return needsRunning(at, 'this value');
    return more ? this.#list(splitAt(nodes, ','), undefined) : this.expression(only);
  }

  #list(items: readonly SyntaxNode[][], node: SyntaxNode | undefined): Expression {
    const spans = items.map((item) => ({ from: item[0]?.from ?? 0, to: item.at(-1)?.to ?? 0 }));
    const parts = items.map((item) => {
      const spread = item[0]?.name === '*';
      const [only, more] = item.slice(spread ? 1 : 0);
      const at = item[0]?.from ?? 0;
      return { at, spread, value: only && !more ? this.expression(only) : needsRunning(at, 'this entry') };
    });
    const literal = node && ({ layout: 'brackets', from: node.from, to: node.to, items: spans } as const);
    return { kind: 'list', parts, literal, frozen: !node || node.name === 'TupleExpression' };
  }

  #string(node: SyntaxNode): Expression {
    const at = node.from;
    const [, prefix = '', , body] = /^([ruf]*)("""|'''|"|')([^]*)\2$/i.exec(textOf(this.source, node)) ?? [];
    if (body === undefined) return unknown(at, 'this is not a complete text string');
    const decode = (piece: string): Expression => {
      const text = /r/i.test(prefix) ? piece : unescaped(piece);
      return text === undefined
        ? unknown(at, 'this string has an escape that the reader does not know')
        : { kind: 'text', at, text };
    };
    if (node.name === 'String') return decode(body);
    // An f-string of plain constants, such as f"{PREFIX}search".
    return body
      .split(/\{(\w+)\}/)
      .map((piece, index): Expression => {
        if (index % 2 === 1) return { kind: 'name', at, name: piece };
        return /[{}]/.test(piece) ? needsRunning(at, 'this f-string') : decode(piece);
      })
      .reduce((left, right) => ({ kind: 'combine', at, operator: 'plus', left, right }));
  }

  expression(node: SyntaxNode): Expression {
    const at = node.from;
    const children = childrenOf(node);
    const [first, second, third] = children;
    switch (node.name) {
      case 'String':
      case 'FormatString':
        return this.#string(node);
      case 'ContinuedString':
        return children
          .map((child) => this.#string(child))
          .reduce((left, right) => ({ kind: 'combine', at, operator: 'plus', left, right }));
      case 'VariableName':
        return { kind: 'name', at, name: textOf(this.source, node) };
      case 'ParenthesizedExpression':
        return this.#expressionOrTuple(children.slice(1, -1), at);
      case 'SetExpression':
      case 'ArrayExpression':
      case 'TupleExpression':
        return this.#list(itemsOf(node), node);
      case 'DictionaryExpression': {
        const entries = itemsOf(node).map((item) => {
          const value = this.#expressionOrTuple(item.slice(-1), at);
          return item[0]?.name === '**' ? { value } : { key: this.#expressionOrTuple(item.slice(0, 1), at), value };
        });
        return { kind: 'map', at, entries };
      }
      case 'MemberExpression': {
        const key =
          second?.name === 'Subscript'
            ? this.#expressionOrTuple(childrenOf(second).slice(1, -1), at)
            : needsRunning(at, 'this attribute');
        const property = third?.name === 'PropertyName' ? textOf(this.source, third) : undefined;
        return first ? { kind: 'member', at, of: this.expression(first), key, property } : key;
      }
      case 'CallExpression':
        return this.#call(node);
      case 'BinaryExpression': {
        const operator = OPERATORS.get(textOf(this.source, second));
        if (!operator || !first || !third) return needsRunning(at, 'the result of this operation');
        return { kind: 'combine', at, operator, left: this.expression(first), right: this.expression(third) };
      }
      case 'Number':
      case 'None':
      case 'Boolean':
        return unknown(at, `${textOf(this.source, node)} is not a tool name or a list of them`);
      default:
        return needsRunning(at, node.name.includes('Comprehension') ? 'a comprehension' : 'this value');
    }
  }
}

export function parsePython(source: string): ParsedProgram {
  const root = parseTree(parser, source);
  const reader = new PythonReader(source);
  return {
    source,
    root,
    statements: reader.statements(root),
    scoping: pythonScoping(root, source),
    expression: (node) => reader.expression(node),
  };
}
