// What a piece of Python or JavaScript does with a variable: change its value in place, or pass it on to another name.
import type { SyntaxNode } from '@lezer/common';
import { childrenOf, findAll, itemsOf, nearest, textOf } from '../source/syntax-nodes.js';
import { isTarget } from './scoping.js';

const MUTATOR =
  /^(?:add|update|append|extend|insert|remove|discard|pop|popitem|clear|setdefault|\w+_update|__(?:i(?:or|and|sub|xor|add)|setitem|delitem)__|push|unshift|shift|splice|fill|copyWithin|delete|set)$/;
/** Calls that change their first argument. */
const MUTATING_CALL =
  /^(?:(?:set|list|dict)\.(?:add|update|append|extend|insert|remove|discard|pop|clear)|operator\.i\w+|(?:bisect\.)?insort|Object\.(?:assign|definePropert\w+)|Reflect\.(?:set|deleteProperty)|(?:Array|Set)\.prototype\.(?:push|unshift|splice|pop|shift|add|delete|clear)\.(?:call|apply))$/;
/** Methods that hand out what the value holds, and not a copy. */
const ACCESSOR = /^(?:get|values|items|entries|at)$/;
const FUNCTION = /^(?:Function(?:Definition|Declaration|Expression)|ArrowFunction|LambdaExpression|MethodDeclaration)$/;

/** What one occurrence of a variable does with its value or, with `deep`, with something inside that value. */
type VariableUse =
  | { readonly kind: 'changes'; readonly deep: boolean; readonly property: string }
  /** The value is passed to the names in `into`, often none. `plain` marks a direct `B = A` or `B = A.b`. */
  | { readonly kind: 'flows'; readonly deep: boolean; readonly into: readonly SyntaxNode[]; readonly plain: boolean };

type FunctionParameters = ReadonlyMap<string, readonly SyntaxNode[]>;

const isName = (name: string): boolean => name === 'VariableName' || name === 'VariableDefinition';

/** The variables that a target writes to; for `config.tools`, the property and its holder. */
function namesIn(target: SyntaxNode): SyntaxNode[] {
  if (target.name === 'MemberExpression')
    return [...target.getChildren('PropertyName'), ...findAll(target, isName).slice(0, 1)];
  return target.name.startsWith('Type') ? [] : findAll(target, isName);
}

/** The name that a function is called by. */
function nameOfFunction(node: SyntaxNode): SyntaxNode | undefined {
  const own = childrenOf(node).find(({ name }) => isName(name) || name === 'PropertyDefinition');
  if (own && !/^(?:Arrow|Lambda)/.test(node.name)) return own;
  let before = node.prevSibling;
  while (before && /^(?:Equals|AssignOp|Type\w+)$/.test(before.name)) before = before.prevSibling;
  return before && isName(before.name) ? before : undefined;
}

function ownParameters(node: SyntaxNode, source: string): SyntaxNode[] {
  const list = node.getChild('ParamList');
  return (list ? childrenOf(list) : []).filter(
    (child) =>
      isName(child.name) &&
      !/^(?:AssignOp|Equals)$/.test(child.prevSibling?.name ?? '') &&
      !/^(?:self|cls)$/.test(textOf(source, child)),
  );
}

/** The parameters of the file's own functions, by the function's name, in order. */
export function parametersOf(root: SyntaxNode, source: string): FunctionParameters {
  const functions = findAll(root, (name) => FUNCTION.test(name));
  return new Map(functions.map((node) => [textOf(source, nameOfFunction(node)), ownParameters(node, source)]));
}

/** The parameters of a function that is named here, or written here. */
function parametersAt(
  node: SyntaxNode | null | undefined,
  source: string,
  parameters: FunctionParameters,
): readonly SyntaxNode[] {
  if (!node) return [];
  if (node.name === 'ParenthesizedExpression') return parametersAt(childrenOf(node)[1], source, parameters);
  if (FUNCTION.test(node.name)) return ownParameters(node, source);
  return parameters.get(textOf(source, node).replace(/^(?:self|cls|this)\./, '')) ?? [];
}

/** Whether the parent expression evaluates to this node's value always (`same`), sometimes (`maybe`) or never. */
function passesOn(node: SyntaxNode, parent: SyntaxNode, source: string): 'same' | 'maybe' | undefined {
  if (/^(?:ParenthesizedExpression|PrefixCast|PostfixExpression)$/.test(parent.name)) return 'same';
  if (parent.name === 'ConditionalExpression') return 'maybe';
  if (parent.name === 'BinaryExpression') {
    const operator = textOf(source, childrenOf(parent)[1]);
    if (/^(?:as|satisfies)$/.test(operator)) return 'same';
    return /^(?:or|and|\|\||&&|\?\?)$/.test(operator) ? 'maybe' : undefined;
  }
  // As in `for tools in (READ, WRITE)` and `[READ, WRITE].forEach(…)`.
  const isLoopedOver =
    /^(?:Tuple|Array)Expression$/.test(parent.name) &&
    (/^(?:in|of)$/.test(parent.prevSibling?.name ?? '') ||
      textOf(source, parent.nextSibling?.nextSibling) === 'forEach');
  return isLoopedOver && !/^(?:\*|Spread)$/.test(node.prevSibling?.name ?? '') ? 'maybe' : undefined;
}

/** The names that get this expression's value or, in a loop or a pattern, what it holds. */
function receiversOf(
  node: SyntaxNode,
  source: string,
  parameters: FunctionParameters,
): { into: readonly SyntaxNode[]; inside?: boolean } {
  const { parent, prevSibling: before } = node;
  if (!parent || !before || parent.name === 'BinaryExpression') return { into: [] };
  if (before.name === 'in' || before.name === 'of') {
    const earlier = childrenOf(parent).filter(({ to }) => to <= node.from);
    return {
      into: earlier.slice(earlier.findLastIndex(({ name }) => name === 'for') + 1).flatMap(namesIn),
      inside: true,
    };
  }
  if (parent.name === 'ArgList') {
    const own = parametersAt(parent.prevSibling, source, parameters);
    if (own.length === 0) return { into: [] };
    if (before.name === 'AssignOp')
      return { into: own.filter((name) => textOf(source, name) === textOf(source, before.prevSibling)) };
    const at = itemsOf(parent).findIndex(([first]) => first?.from === node.from);
    return { into: at < 0 ? [] : own.slice(at, at + 1) };
  }
  if (parent.name === 'ReturnStatement' || before.name === 'Arrow') {
    const owner = nearest(node, FUNCTION);
    const called = owner && nameOfFunction(owner);
    return { into: called ? [called] : [] };
  }
  if (parent.name === 'AssignStatement') {
    const end = parent.getChildren('AssignOp').at(-1)?.from ?? 0;
    return {
      into: childrenOf(parent)
        .filter(({ to }) => to <= end)
        .flatMap(namesIn),
    };
  }
  if (before.name !== 'Equals' && before.name !== 'AssignOp') return { into: [] };
  const target = before.prevSibling?.name.startsWith('Type') ? before.prevSibling.prevSibling : before.prevSibling;
  return { into: target ? namesIn(target) : [], inside: target?.name.endsWith('Pattern') };
}

/** Follows one occurrence of a variable outwards, to what is done with it. */
export function useOf(name: SyntaxNode, source: string, parameters: FunctionParameters): VariableUse {
  let node = name;
  let deep = false;
  let plain = true;
  let property = '';
  for (let parent = node.parent; parent; node = parent, parent = parent.parent) {
    const isFirst = parent.from === node.from;
    if (parent.name === 'MemberExpression' && isFirst) {
      const member = textOf(source, parent.getChild('PropertyName'));
      // `TOOLS["docs"] |= …` changes what is inside as well.
      if (parent.nextSibling?.name === 'UpdateOp') return { kind: 'changes', deep: true, property: member };
      if (MUTATOR.test(member) || isTarget(parent)) return { kind: 'changes', deep, property };
      property = member || property;
      deep = true;
    } else if (parent.name === 'CallExpression' && isFirst && (!deep || ACCESSOR.test(property))) {
      plain = false;
    } else if (parent.name === 'CallExpression' && isFirst && property === 'forEach') {
      const callback = parent.getChild('ArgList')?.firstChild?.nextSibling;
      return { kind: 'flows', deep: true, into: parametersAt(callback, source, parameters), plain: false };
    } else if (parent.name === 'ArgList' && /^Object\.(?:values|entries)$/.test(textOf(source, parent.prevSibling))) {
      deep = true;
      plain = false;
    } else if (node.name !== 'ArgList') {
      const passed = passesOn(node, parent, source);
      if (passed === undefined) break;
      plain &&= passed === 'same';
    }
  }
  const isFirstArgument = node.parent?.name === 'ArgList' && node.prevSibling?.name === '(';
  if (isFirstArgument && MUTATING_CALL.test(textOf(source, node.parent?.prevSibling)))
    return { kind: 'changes', deep, property };
  const { into, inside = false } = receiversOf(node, source, parameters);
  return {
    kind: 'flows',
    deep: deep || inside,
    into,
    plain: plain && node.parent?.name !== 'ArgList' && node.parent?.name !== 'ReturnStatement',
  };
}
