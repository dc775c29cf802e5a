// Translating the top level of a JavaScript or TypeScript file into the statements of program.ts.
import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/javascript';
import { parseTree } from '../source/parse-tree.js';
import { childrenOf, itemsOf, splitAt, textOf } from '../source/syntax-nodes.js';
import {
  type Expression,
  needsRunning,
  type Operator,
  type ListPart,
  type ParsedProgram,
  rootOf,
  type Statement,
  unescaped,
} from './program.js';
import { destructuredImports, importStatements, specifierOf } from './script-imports.js';
import { unknown } from './value.js';
import { SCRIPT_SCOPING } from './scoping.js';

const PURE_METHODS = new Map<string, Operator>([
  ['concat', 'union'],
  ['union', 'union'],
  ['difference', 'minus'],
  ['intersection', 'intersect'],
]);
const CHANGING_METHODS = new Map<string, Operator>([
  ['add', 'union'],
  ['push', 'union'],
  ['unshift', 'union'],
  ['delete', 'minus'],
]);

const variable = (name: string, at = -1): Expression => ({ kind: 'name', at, name });

/** `module.exports` and `exports` start as one empty object. */
const COMMON_JS: readonly Statement[] = [
  { kind: 'assign', targets: [variable('exports')], value: { kind: 'map', at: 0, entries: [] } },
  {
    kind: 'assign',
    targets: [variable('module')],
    value: {
      kind: 'map',
      at: 0,
      entries: [{ key: { kind: 'text', at: 0, text: 'exports' }, value: variable('exports') }],
    },
  },
];

class ScriptReader {
  constructor(private readonly source: string) {}

  statements(node: SyntaxNode): Statement[] {
    const children = childrenOf(node).filter(({ name }) => name !== ';');
    const [first, second, third] = children;
    switch (node.name) {
      case 'Script':
        return children.flatMap((child) => this.statements(child));
      case 'ImportDeclaration':
        return importStatements(node, this.source);
      case 'ExportDeclaration':
        if (second?.name === 'Star' || second?.name === 'ExportGroup') return importStatements(node, this.source);
        if (second?.name !== 'default') return second ? this.statements(second) : [];
        return [{ kind: 'assign', targets: [variable('default')], value: this.expression(third ?? node) }];
      case 'VariableDeclaration':
        return splitAt(children.slice(1), ',').flatMap((declarator): Statement[] => {
          const [name, equals, value] = declarator.filter((part) => part.name !== 'TypeAnnotation');
          if (name?.name === 'ObjectPattern' && value)
            return destructuredImports(name, this.expression(value), this.source);
          if (name?.name !== 'VariableDefinition') return [];
          const initial =
            equals && value ? this.expression(value) : needsRunning(name.from, 'a variable without a value');
          return [{ kind: 'assign', targets: [variable(textOf(this.source, name), name.from)], value: initial }];
        });
      case 'ExpressionStatement':
        return first ? this.statements(first) : [];
      case 'AssignmentExpression':
        if (!first || second?.name !== 'Equals' || !third) return [];
        return [{ kind: 'assign', targets: [this.expression(first)].filter(rootOf), value: this.expression(third) }];
      case 'CallExpression':
        return this.#changes(node);
      default:
        return [];
    }
  }

  /** `TOOLS.add('a')`, or a chain of them. */
  #changes(call: SyntaxNode): Statement[] {
    const { receiver, method, parts } = this.#callParts(call);
    const operator = CHANGING_METHODS.get(method);
    if (!receiver || !operator) return [];
    const isChained = receiver.name === 'CallExpression' && this.#callParts(receiver).method === 'add';
    const earlier = isChained ? this.#changes(receiver) : [];
    const target = earlier[0]?.kind === 'change' ? earlier[0].target : this.expression(receiver);
    // A set takes only its first argument.
    const taken = /^(?:add|delete)$/.test(method) ? parts.slice(0, 1) : parts;
    if (!rootOf(target) || (taken !== parts && taken[0]?.spread)) return [];
    return [...earlier, { kind: 'change', at: call.from, target, operator, operand: { kind: 'list', parts: taken } }];
  }

  #parts(node: SyntaxNode): ListPart[] {
    return itemsOf(node).map((item) => ({
      at: (item[0] ?? node).from,
      spread: item[0]?.name === 'Spread',
      value: this.expression(item.at(-1) ?? node),
    }));
  }

  #callParts(call: SyntaxNode): { receiver?: SyntaxNode; method: string; callee: string; parts: ListPart[] } {
    const [head] = childrenOf(call).filter(({ name }) => name !== 'new');
    const callee = head?.name === 'InstantiationExpression' ? head.firstChild : head;
    const list = call.getChild('ArgList');
    return {
      receiver: (callee?.name === 'MemberExpression' && callee.firstChild) || undefined,
      method: textOf(this.source, callee?.getChild('PropertyName')),
      callee: textOf(this.source, callee),
      parts: list ? this.#parts(list) : [],
    };
  }

  #call(node: SyntaxNode): Expression {
    const at = node.from;
    const { receiver, method, callee, parts } = this.#callParts(node);
    const args = parts.map((part) => (part.spread ? needsRunning(part.at, 'this argument') : part.value));
    const [first, second] = args;
    const operator = PURE_METHODS.get(method);
    if (/^(?:Set|Array\.from|Object\.keys)$/.test(callee) && !second)
      return { kind: 'copy', at, of: first ?? { kind: 'list', parts: [] } };
    const required = callee === 'require' && node.getChild('ArgList')?.getChild('String');
    if (required) return { kind: 'import', at, module: specifierOf(required, this.source), path: [] };
    if (callee === 'Object.freeze' && first) return first;
    if (receiver && operator && first) {
      return args.reduce<Expression>((left, arg) => {
        const right: Expression =
          method === 'concat' && arg.kind === 'text' ? { kind: 'list', parts: [{ at, value: arg }] } : arg;
        return { kind: 'combine', at, operator, left, right };
      }, this.expression(receiver));
    }
    if (receiver && /^(?:slice|toSorted)$/.test(method) && !first)
      return { kind: 'copy', at, of: this.expression(receiver) };
    if (receiver && method === 'sort') return this.expression(receiver);
    if (receiver && method === 'split' && first?.kind === 'text' && !second)
      return { kind: 'split', at, of: this.expression(receiver), separator: first.text };
    return needsRunning(
      at,
      `the result of ${/^[\w$]+$/.test(method || callee) ? `${method || callee}()` : 'this call'}`,
    );
  }

  #string(node: SyntaxNode): Expression {
    const at = node.from;
    const [, quote, body] = /^(["'`])([^]*)\1$/.exec(textOf(this.source, node)) ?? [];
    if (body === undefined) return unknown(at, 'this is not a complete string');
    // A template of plain constants, such as `${PREFIX}search`.
    return (quote === '`' ? body.split(/(?<!\\)\$\{([\w$]+)\}/) : [body])
      .map((piece, index): Expression => {
        if (index % 2 === 1) return variable(piece, at);
        if (quote === '`' && piece.includes('${')) return needsRunning(at, 'this template');
        const text = unescaped(piece);
        return text === undefined
          ? unknown(at, 'this string has an escape that the reader does not know')
          : { kind: 'text', at, text };
      })
      .reduce((left, right) => ({ kind: 'combine', at, operator: 'plus', left, right }));
  }

  #entry(property: SyntaxNode): { key?: Expression; value: Expression } {
    const at = property.from;
    const children = childrenOf(property);
    const [first = property, second] = children;
    const last = this.expression(children.at(-1) ?? property);
    if (first.name === 'Spread') return { value: last };
    if (first.name === '[') return { key: this.expression(second ?? property), value: last };
    if (first.name === 'String') return { key: this.#string(first), value: last };
    const text = textOf(this.source, property.getChild('PropertyDefinition') ?? first);
    return { key: { kind: 'text', at, text }, value: second ? last : variable(text, at) };
  }

  expression(node: SyntaxNode): Expression {
    const at = node.from;
    const children = childrenOf(node);
    const [first = node, second = node, third = node] = children;
    switch (node.name) {
      case 'String':
      case 'TemplateString':
        return this.#string(node);
      case 'VariableName':
        return variable(textOf(this.source, node), at);
      case 'ParenthesizedExpression':
        return second === node ? needsRunning(at, 'this value') : this.expression(second);
      case 'PrefixCast':
        return this.expression(children.at(-1) ?? node);
      case 'ArrayExpression': {
        const items = itemsOf(node).map((item) => ({ from: (item[0] ?? node).from, to: (item.at(-1) ?? node).to }));
        return {
          kind: 'list',
          parts: this.#parts(node),
          literal: { layout: 'brackets', from: at, to: node.to, items },
        };
      }
      case 'ObjectExpression':
        return { kind: 'map', at, entries: node.getChildren('Property').map((property) => this.#entry(property)) };
      case 'MemberExpression': {
        const key: Expression =
          third.name === 'PropertyName'
            ? { kind: 'text', at, text: textOf(this.source, third) }
            : second.name === '['
              ? this.expression(third)
              : needsRunning(at, 'this property');
        return {
          kind: 'member',
          at,
          of: this.expression(first),
          key,
          property: key.kind === 'text' ? key.text : undefined,
        };
      }
      case 'CallExpression':
      case 'NewExpression':
        return this.#call(node);
      case 'BinaryExpression': {
        if (second.name === 'as' || second.name === 'satisfies') return this.expression(first);
        if (textOf(this.source, second) !== '+') return needsRunning(at, 'the result of this operation');
        // Starting from a string keeps `+` from joining arrays, which JavaScript does not do.
        const left: Expression = {
          kind: 'combine',
          at,
          operator: 'plus',
          left: { kind: 'text', at, text: '' },
          right: this.expression(first),
        };
        return { kind: 'combine', at, operator: 'plus', left, right: this.expression(third) };
      }
      default:
        return needsRunning(at, 'this value');
    }
  }
}

export function parseScript(source: string, file: string): ParsedProgram {
  // In a .ts file `<T>x` is a cast; anywhere else it is JSX.
  const root = parseTree(parser.configure({ dialect: /\.[cm]?ts$/.test(file) ? 'ts' : 'ts jsx' }), source);
  const reader = new ScriptReader(source);
  return {
    source,
    root,
    statements: [...COMMON_JS, ...reader.statements(root)],
    scoping: SCRIPT_SCOPING,
    expression: (node) => reader.expression(node),
  };
}
