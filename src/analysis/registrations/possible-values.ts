// The values that an expression inside a loop or a function may have, over all of the loop's turns and the function's calls.
import type { SyntaxNode } from '@lezer/common';
import { ancestorsOf, childrenOf, findAll, itemsOf, nearest, splitAt, textOf } from '../source/syntax-nodes.js';
import type { Modules, SourceModule } from '../whitelists/modules.js';
import { type StaticValue, unknown, unlessInvalidated } from '../whitelists/value.js';

const MAX_DEPTH = 6;
const MAX_VALUES = 20_000;
const UNKNOWN = unknown(undefined, 'it is computed');
const FUNCTION = /^(?:Function(?:Definition|Declaration|Expression)|ArrowFunction|MethodDeclaration)$/;
const isName = (name: string): boolean => name === 'VariableName' || name === 'VariableDefinition';

/** A call or a decorator. `callee` is the text before its brackets, and `decorated` the function under a decorator. */
export type Call = {
  readonly module: SourceModule;
  readonly node: SyntaxNode;
  readonly callee: string;
  readonly args: readonly SyntaxNode[][];
  readonly decorated?: string;
};

export const functionNameOf = (node: SyntaxNode | null | undefined, source: string): string =>
  textOf(source, node?.getChild('VariableName') ?? node?.getChild('VariableDefinition'));

export function callsIn(module: SourceModule): Call[] {
  const { root, source } = module.program;
  return findAll(root, (name) => name === 'CallExpression' || name === 'Decorator').map((node) => {
    const list = node.getChild('ArgList');
    const isDecorator = node.name === 'Decorator';
    return {
      module,
      node,
      callee: source.slice(node.from + (isDecorator ? 1 : 0), list?.from ?? node.to).replace(/\s|<[^]*>$/g, ''),
      args: list ? itemsOf(list) : [],
      decorated: isDecorator ? functionNameOf(node.parent?.getChild('FunctionDefinition'), source) : undefined,
    };
  });
}

/** The argument with this keyword or, failing that, at this position. */
export function argumentOf({ args, module }: Call, position: number, keyword?: string): SyntaxNode | undefined {
  const named = args.find(([key, sign]) => sign?.name === 'AssignOp' && textOf(module.program.source, key) === keyword);
  return named?.[2] ?? (args[position]?.length === 1 ? args[position][0] : undefined);
}

function partAt(value: StaticValue, key: number | string): StaticValue {
  const known = unlessInvalidated(value);
  if (known.kind === 'list' && typeof key === 'number') return known.items[key] ?? UNKNOWN;
  return (known.kind === 'map' && known.entries.get(`${key}`)) || UNKNOWN;
}

/** What `name` gets when a value is unpacked into these targets; undefined if it is not among them. */
function unpacker(
  targets: readonly SyntaxNode[],
  name: string,
  source: string,
): ((value: StaticValue) => StaticValue) | undefined {
  const found = targets.flatMap((target) => findAll(target, isName)).find((node) => textOf(source, node) === name);
  const [only, second] = targets;
  if (!found || !only) return undefined;
  if (!second && isName(only.name)) return (value) => value;
  if (only.name === 'ObjectPattern') return (value) => partAt(value, textOf(source, found.parent?.firstChild));
  const position = (second ? splitAt(targets, ',') : itemsOf(only)).findIndex(([first]) => first?.from === found.from);
  return (value) => partAt(value, position);
}

export class PossibleValues {
  constructor(
    private readonly modules: Modules,
    private readonly files: readonly string[],
  ) {}

  /** The modules whose text matches. */
  modulesWith(pattern: RegExp): SourceModule[] {
    return this.files.flatMap((file) => {
      const text = this.modules.text(file);
      const module = typeof text === 'string' && pattern.test(text) ? this.modules.load(file) : undefined;
      return module?.kind === 'module' ? module : [];
    });
  }

  of(module: SourceModule, node: SyntaxNode, depth = 0): StaticValue[] {
    if (depth > MAX_DEPTH) return [UNKNOWN];
    const { source, expression } = module.program;
    const names = new Set(findAll(node, (name) => name === 'VariableName').map((name) => textOf(source, name)));
    let bindings = [new Map<string, StaticValue>()];
    for (const name of names) {
      const values = this.#local(module, node, name, depth + 1);
      if (!values) continue;
      // Two variables of one loop go together, and pairing each with each would invent names.
      if ((bindings.length > 1 && values.length > 1) || values.length > MAX_VALUES) return [UNKNOWN];
      bindings = bindings.flatMap((bound) => values.map((value) => new Map([...bound, [name, value]])));
    }
    const translated = expression(node);
    return bindings.map((locals) => module.evaluator.valueOf(translated, locals));
  }

  /** The values of a loop's variable, a parameter or a function's own variable. Undefined for one of the top level. */
  #local(module: SourceModule, use: SyntaxNode, name: string, depth: number): StaticValue[] | undefined {
    const { source } = module.program;
    for (const scope of ancestorsOf(use)) {
      if (scope.name === 'ForStatement') {
        const head = childrenOf(scope.getChild('ForOfSpec') ?? scope);
        const keyword = head.findIndex((part) => part.name === 'in' || part.name === 'of');
        const targets = head
          .slice(0, Math.max(0, keyword))
          .filter((part) => !/^(?:for|async|\(|const|let|var)$/.test(part.name));
        const unpack = unpacker(targets, name, source);
        const iterated = head[keyword + 1];
        if (unpack && iterated && iterated.to <= use.from) return this.#elements(module, iterated, depth).map(unpack);
      } else if (FUNCTION.test(scope.name)) {
        const values = this.#assigned(module, scope, name, depth) ?? this.#parameter(module, scope, name, depth);
        if (values) return values;
      }
    }
    return undefined;
  }

  #assigned(module: SourceModule, owner: SyntaxNode, name: string, depth: number): StaticValue[] | undefined {
    const { source, scoping } = module.program;
    const uses = findAll(owner.lastChild ?? owner, isName).filter((node) => textOf(source, node) === name);
    const [binding, second] = uses.filter(
      (node) =>
        scoping.binds(node) &&
        nearest(node.parent ?? node, FUNCTION)?.from === owner.from &&
        node.parent?.name !== 'ParamList',
    );
    if (!binding) return undefined;
    if (FUNCTION.test(binding.parent?.name ?? '')) return [{ ...UNKNOWN, functionName: name }];
    const sign = binding.nextSibling?.name.startsWith('Type') ? binding.nextSibling.nextSibling : binding.nextSibling;
    if (second || !sign?.nextSibling || !/^(?:AssignOp|Equals)$/.test(sign.name)) return [UNKNOWN];
    const mayGrow = uses.some(({ to }) =>
      /^(?:\[|\.(?:append|extend|insert|add|update|push|set)\b)/.test(source.slice(to, to + 9)),
    );
    return this.of(module, sign.nextSibling, depth).map((value) =>
      mayGrow && value.kind !== 'unknown' ? UNKNOWN : value,
    );
  }

  #parameter(module: SourceModule, owner: SyntaxNode, name: string, depth: number): StaticValue[] | undefined {
    const { source } = module.program;
    const list = owner.getChild('ParamList');
    const parameters = list
      ? splitAt(
          childrenOf(list).filter((part) => !/^[()]$/.test(part.name)),
          ',',
        )
      : [];
    const unpackers = parameters.map((parts) => unpacker(parts.slice(0, 1), name, source));
    const position = unpackers.findIndex(Boolean);
    const unpack = unpackers[position];
    if (!unpack) return undefined;
    const callee = owner.parent?.name === 'ArgList' ? owner.parent.prevSibling : undefined;
    if (callee?.firstChild && position === 0 && /^(?:forEach|map)$/.test(textOf(source, callee.lastChild)))
      return this.#elements(module, callee.firstChild, depth).map(unpack);

    const decoratedBy = ({ decorated }: Call): StaticValue => ({ ...UNKNOWN, functionName: decorated });
    const values = this.#callsOf(module, owner).flatMap((call) => {
      if (call.decorated && !call.node.getChild('ArgList')) return decoratedBy(call);
      const argument = argumentOf(call, position, name);
      return argument ? this.of(call.module, argument, depth).map(unpack) : UNKNOWN;
    });
    if (values.length > 0) return values;
    // The inner function of a decorator that takes arguments is given whatever the outer one decorates.
    const outer = nearest(owner, FUNCTION);
    const decorated = outer && position === 0 ? this.#callsOf(module, outer).map(decoratedBy) : [];
    return decorated.length > 0 ? decorated : [UNKNOWN];
  }

  #callsOf(module: SourceModule, owner: SyntaxNode): Call[] {
    const { source } = module.program;
    const assignedTo = owner.prevSibling?.name === 'Equals' ? textOf(source, owner.prevSibling.prevSibling) : '';
    const name = assignedTo || functionNameOf(owner, source);
    if (!/^\w+$/.test(name)) return [];
    return this.modulesWith(new RegExp(`\\b${name}\\b`))
      .flatMap(callsIn)
      .filter(({ callee, node, module: caller }) => {
        if (
          callee !== name &&
          !(callee.endsWith(`.${name}`) && caller.evaluator.imports.has(callee.split('.')[0] ?? ''))
        )
          return false;
        // Many modules have a function called `register`.
        const target = node.firstChild && caller.evaluator.valueOf(caller.program.expression(node.firstChild));
        return target?.kind !== 'unknown' || !target.functionName || target.file === module.file;
      });
  }

  /** What a loop over this expression gives in turn. */
  #elements(module: SourceModule, node: SyntaxNode, depth: number): StaticValue[] {
    const callee = node.name === 'CallExpression' ? textOf(module.program.source, node.firstChild) : '';
    const view = /\.(items|entries|values)$/.exec(callee)?.[1];
    const holder = callee.startsWith('Object.')
      ? node.getChild('ArgList')?.firstChild?.nextSibling
      : node.firstChild?.firstChild;
    return this.of(module, (view && holder) || node, depth).flatMap((value): StaticValue[] => {
      if (value.kind === 'list' && !view) return value.items;
      if (value.kind !== 'map') return [UNKNOWN];
      return [...value.entries].map(([text, inner]): StaticValue => {
        const key = { kind: 'text', at: 0, text } as const;
        if (!view) return key;
        return view === 'values' ? inner : { kind: 'list', items: [key, inner], literals: [] };
      });
    });
  }
}
