import { LimitError } from '../../files/parser-limits.js';
import type { UntrackedChanges } from './untracked-changes.js';
import {
  type Expression,
  type ImportExpression,
  needsRunning,
  type Operator,
  rootOf,
  type Statement,
} from './program.js';
import {
  type ListValue,
  type MapValue,
  type ListLiteral,
  unlessInvalidated,
  type UnknownValue,
  unknown,
  type StaticValue,
} from './value.js';

/** A file that doubles a list or a string line after line must not use up the memory. */
const MAX_SIZE = 2_000_000;

const tooLarge = (at: number, what: string, unit: string): UnknownValue =>
  unknown(
    at,
    new LimitError(`the ${what} in this file grow too large`, `${MAX_SIZE.toLocaleString('en')} ${unit}`).message,
  );

/**
 * The list literals written in the expression itself. Those that it reaches through a variable belong to another
 * constant, and must not be edited.
 */
const ownLiterals = (expression: Expression, value: StaticValue): ListLiteral[] =>
  value.kind === 'list' && rootOf(expression) === undefined ? value.literals : [];

/** Marks a list or map as no longer known and, with `deep`, everything inside it. */
function invalidate(value: StaticValue, reason: UnknownValue, deep: boolean): void {
  const reached = new Set([value]);
  for (const each of reached) {
    if (each.kind === 'map' || (each.kind === 'list' && !each.frozen)) each.invalidatedBy ??= reason;
    if (deep && each.kind === 'map') for (const inner of each.entries.values()) reached.add(inner);
    if (deep && each.kind === 'list') for (const inner of each.items) reached.add(inner);
  }
}

/** How a file reaches the modules that it imports. */
export type Importer = {
  readonly value: (imported: ImportExpression) => StaticValue;
  /** The names that `import *` brings in; undefined if the module cannot be read. */
  readonly names: (module: string) => readonly string[] | undefined;
};

/** Works through a file's top-level statements in order, as the interpreter would. */
export class Evaluator {
  readonly variables = new Map<string, StaticValue>();
  /** The variables that stand for something imported. The module is read only when one is used. */
  readonly imports = new Map<string, ImportExpression>();
  #locals: ReadonlyMap<string, StaticValue> = new Map();
  #items = 0;

  constructor(
    private readonly file: string,
    private readonly untracked: UntrackedChanges,
    private readonly importer: Importer,
  ) {}

  run(statement: Statement): void {
    if (statement.kind === 'import-all') this.#importAll(statement);
    else if (statement.kind === 'assign') {
      const [first, second] = statement.targets;
      if (statement.value.kind === 'import' && first?.kind === 'name' && !second)
        return this.#bindImport(first.name, statement.value);
      const value = this.#value(statement.value);
      for (const target of statement.targets) this.#assign(target, value);
    } else this.#change(statement);
  }

  /** The variables of the top level. */
  names(): string[] {
    const rebound = [...this.untracked.rebound.keys()].filter((key) => !key.includes('@'));
    return [...new Set([...this.variables.keys(), ...this.imports.keys(), ...rebound])];
  }

  has(name: string): boolean {
    return this.variables.has(name) || this.imports.has(name) || this.untracked.rebound.has(name);
  }

  lookUp(name: string, at?: number): StaticValue {
    const rebound = this.untracked.rebound.get(name);
    const imported = this.imports.get(name);
    return (
      this.#locals.get(name) ??
      (rebound && this.#located(rebound)) ??
      (imported && this.#importedValue(name, imported)) ??
      this.variables.get(name) ??
      this.#located(unknown(at, `${name} is not defined in this file before it is used`))
    );
  }

  /** The value of an expression once the top level has run. `locals` are the variables of the code around it. */
  valueOf(expression: Expression, locals: ReadonlyMap<string, StaticValue> = new Map()): StaticValue {
    const outer = this.#locals;
    this.#locals = locals;
    const value = this.#value(expression);
    this.#locals = outer;
    return value;
  }

  #located<Value extends { readonly file?: string }>(value: Value): Value {
    return value.file === undefined ? { ...value, file: this.file } : value;
  }

  /** Invalidates the value if code that cannot be followed changes it through this variable. */
  #heldBy(name: string, value: StaticValue): StaticValue {
    const mutation = this.untracked.changed.get(name);
    if (mutation) invalidate(value, this.#located(mutation.reason), mutation.deep);
    return value;
  }

  #bindImport(name: string, imported: ImportExpression): void {
    this.variables.delete(name);
    this.imports.set(name, imported);
    // Other modules share the value, so they must learn that this one may change it.
    if (this.untracked.changed.has(name)) this.lookUp(name);
  }

  #importAll({ at, module, replaces }: Extract<Statement, { kind: 'import-all' }>): void {
    const names = this.importer.names(module);
    for (const name of names ?? [])
      if (replaces || !this.has(name)) this.#bindImport(name, { kind: 'import', at, module, path: [name] });
    if (names || !replaces) return;
    const reason = this.#located(needsRunning(at, 'what `import *` replaces'));
    for (const name of [...this.variables.keys(), ...this.imports.keys()])
      this.#assign({ kind: 'name', at, name }, reason);
  }

  /** What an expression such as `package.module.TOOLS` imports, if it starts from an import. */
  #imported(expression: Expression): ImportExpression | undefined {
    if (expression.kind === 'import') return expression;
    if (expression.kind === 'name') {
      const { name } = expression;
      return this.#locals.has(name) || this.untracked.rebound.has(name) ? undefined : this.imports.get(name);
    }
    if (expression.kind !== 'member' || expression.property === undefined) return undefined;
    const outer = this.#imported(expression.of);
    return outer && { ...outer, path: [...outer.path, expression.property] };
  }

  #importedValue(name: string, imported: ImportExpression): StaticValue {
    const value = this.importer.value(imported);
    const mutation = this.untracked.changed.get(name);
    const isInside = imported.path.length > (this.imports.get(name)?.path.length ?? 0);
    return mutation && isInside ? this.#located(mutation.reason) : this.#heldBy(name, value);
  }

  #assign(target: Expression, value: StaticValue): void {
    if (target.kind === 'name') {
      this.imports.delete(target.name);
      this.variables.set(target.name, this.#heldBy(target.name, value));
    } else if (target.kind === 'member') {
      const holder = this.#value(target.of);
      const key = this.#value(target.key);
      const mutation = this.untracked.changed.get(rootOf(target)?.name ?? '');
      if (mutation?.deep) invalidate(value, this.#located(mutation.reason), true);
      if (holder.kind === 'map' && key.kind === 'text') holder.entries.set(key.text, value);
      else if (holder.kind === 'unknown' && target.of.kind === 'name' && this.imports.has(target.of.name))
        this.#assign(target.of, this.#located(needsRunning(target.at, 'the effect of this assignment')));
      else
        this.#invalidateTarget(
          target.of,
          needsRunning(target.at, 'the effect of this assignment'),
          holder.kind === 'unknown',
        );
    }
  }

  /** Invalidates the target or, if that is itself unknown, the nearest known value that contains it. */
  #invalidateTarget(target: Expression, reason: UnknownValue, deep: boolean): void {
    for (let part = target; ; part = part.of) {
      const value = this.#evaluate(part);
      if (value.kind !== 'unknown') return invalidate(value, this.#located(reason), deep);
      if (part.kind !== 'member') return;
    }
  }

  #change({ at, target, operator, operand, rebinds }: Extract<Statement, { kind: 'change' }>): void {
    const before = this.#value(target);
    const added = this.#value(operand);
    const after = this.#combine(at, operator, before, added);
    const literals = [...(before.kind === 'list' ? before.literals : []), ...ownLiterals(operand, added)];
    if (before.kind === 'text' || (before.kind === 'list' && before.frozen)) {
      const replaced = after.kind === 'list' ? { ...after, literals } : after;
      if (rebinds) this.#assign(target, replaced);
      else if (before.kind === 'list')
        before.invalidatedBy = this.#located(unknown(at, 'this changes a list that is frozen'));
    } else if (before.kind === 'list' && after.kind === 'list') {
      before.items = after.items;
      before.literals = literals;
    } else if (before.kind === 'map' && after.kind === 'map') {
      for (const [key, value] of after.entries) before.entries.set(key, value);
    } else {
      const reason = after.kind === 'unknown' ? after : needsRunning(at, 'the effect of this change');
      if (before.kind === 'unknown') this.#invalidateTarget(target, reason, target.kind === 'member');
      else before.invalidatedBy = this.#located(reason);
    }
  }

  /** What iterating over a value gives. */
  #members(value: StaticValue, at: number): StaticValue[] | UnknownValue {
    if (value.kind === 'unknown') return value;
    if (value.kind === 'text') return unknown(at, 'a string stands where a list of names is needed');
    const items =
      value.kind === 'list'
        ? value.items
        : [...value.entries.keys()].map((text) => ({ kind: 'text', at, text }) as const);
    this.#items += items.length;
    return this.#items > MAX_SIZE ? tooLarge(at, 'lists', 'entries') : items;
  }

  #combine(at: number, operator: Operator | 'plus', left: StaticValue, right: StaticValue): StaticValue {
    if (left.kind === 'unknown') return left;
    if (operator === 'plus' && left.kind === 'text' && right.kind === 'text')
      return left.text.length + right.text.length > MAX_SIZE
        ? tooLarge(at, 'strings', 'characters')
        : { ...left, text: left.text + right.text };
    if (operator === 'union' && left.kind === 'map' && right.kind === 'map')
      return { kind: 'map', entries: new Map([...left.entries, ...right.entries]) };
    const others = this.#members(right, at);
    if (!Array.isArray(others)) return others;
    if (left.kind !== 'list') return needsRunning(at, 'the result of this operation');
    const list: ListValue = { kind: 'list', items: [], literals: [], frozen: left.frozen };
    if (operator === 'union' || operator === 'plus') return { ...list, items: left.items.concat(others) };
    const unclear = [...left.items, ...others].find(({ kind }) => kind !== 'text');
    if (unclear) return unclear.kind === 'unknown' ? unclear : needsRunning(at, 'the result of this operation');
    const names = new Set(others.map((item) => item.kind === 'text' && item.text));
    if (operator === 'remove' && left.items.filter((item) => item.kind === 'text' && names.has(item.text)).length > 1)
      return unknown(at, 'this removes a name that is listed twice');
    return {
      ...list,
      items: left.items.filter((item) => item.kind === 'text' && names.has(item.text) === (operator === 'intersect')),
    };
  }

  #value(expression: Expression): StaticValue {
    const value = unlessInvalidated(this.#evaluate(expression));
    return value.kind === 'unknown' || value.kind === 'text' ? this.#located(value) : value;
  }

  #evaluate(expression: Expression): StaticValue {
    switch (expression.kind) {
      case 'text':
      case 'unknown':
        return expression;
      case 'name':
        return this.lookUp(expression.name, expression.at);
      case 'import':
        return this.importer.value(expression);
      case 'member': {
        const imported = this.#imported(expression);
        if (imported) return this.#importedValue(rootOf(expression)?.name ?? '', imported);
        const holder = this.#value(expression.of);
        const key = this.#value(expression.key);
        if (holder.kind === 'unknown' && holder.functionName && expression.property === '__name__')
          return { kind: 'text', at: expression.at, text: holder.functionName };
        if (holder.kind === 'unknown') return { ...holder, functionName: undefined };
        const found = holder.kind === 'map' && key.kind === 'text' ? holder.entries.get(key.text) : undefined;
        return found ?? needsRunning(expression.at, 'this part of another value');
      }
      case 'list':
        return this.#list(expression);
      case 'map':
        return this.#map(expression);
      case 'copy': {
        const original = this.#value(expression.of);
        const items = this.#members(original, expression.at);
        if (!Array.isArray(items)) return items;
        return {
          kind: 'list',
          items: [...items],
          literals: ownLiterals(expression.of, original),
          frozen: expression.frozen,
        };
      }
      case 'split': {
        const whole = this.#value(expression.of);
        if (whole.kind !== 'text') return whole.kind === 'unknown' ? whole : needsRunning(expression.at, 'this call');
        const words =
          expression.separator === undefined
            ? (whole.text.match(/\S+/g) ?? [])
            : whole.text.split(expression.separator);
        return { kind: 'list', items: words.map((text) => ({ ...whole, text })), literals: [] };
      }
      case 'combine': {
        const { at, operator } = expression;
        const [left, right] = [this.#value(expression.left), this.#value(expression.right)];
        const result = this.#combine(at, operator, left, right);
        const adding = operator === 'union' || operator === 'plus' ? ownLiterals(expression.right, right) : [];
        return result.kind === 'list'
          ? { ...result, literals: [...ownLiterals(expression.left, left), ...adding] }
          : result;
      }
    }
  }

  #list({ parts, literal, frozen }: Extract<Expression, { kind: 'list' }>): StaticValue {
    const items: StaticValue[] = [];
    for (const part of parts) {
      const value = this.#value(part.value);
      const members = part.spread ? this.#members(value, part.at) : [value];
      if (!Array.isArray(members)) return members;
      for (const member of members) items.push(member);
    }
    return { kind: 'list', items, literals: literal ? [this.#located(literal)] : [], frozen };
  }

  #map({ at, entries }: Extract<Expression, { kind: 'map' }>): StaticValue {
    const map: MapValue = { kind: 'map', entries: new Map() };
    for (const entry of entries) {
      const key = entry.key && this.#value(entry.key);
      const value = this.#value(entry.value);
      if (key?.kind === 'text') map.entries.set(key.text, value);
      else if (!key && value.kind === 'map') for (const [name, inner] of value.entries) map.entries.set(name, inner);
      else {
        const cause = key ?? value;
        return cause.kind === 'unknown' ? cause : needsRunning(at, 'a key of this mapping');
      }
    }
    return map;
  }
}
