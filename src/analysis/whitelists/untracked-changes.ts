// The evaluator follows only a file's top-level statements. This finds the variables that other code (a function, a
// branch, a loop) may change, so that their values are reported as unknown and never guessed.
import type { SyntaxNode } from '@lezer/common';
import { findAll, nearest, textOf } from '../source/syntax-nodes.js';
import { type ParsedProgram, rootOf } from './program.js';
import { parametersOf, useOf } from './uses.js';
import { type SourceRange, type UnknownValue, unknown } from './value.js';
import { variableResolver } from './scoping.js';

/** A change in place. With `deep`, it may be to something inside the value. */
type Mutation = { readonly reason: UnknownValue; readonly deep: boolean };

/** By variable name, each with the reason to show the user. */
export type UntrackedChanges = {
  /** Variables that may get another value. */
  readonly rebound: ReadonlyMap<string, UnknownValue>;
  /** Variables whose value may be changed in place. */
  readonly changed: ReadonlyMap<string, Mutation>;
};

/**
 * An assignment or call that passes on the value of the variable `from`. With `held` the value is stored inside the
 * receiver, so only a deep change reaches it. With `followed` the evaluator tracks the assignment itself.
 */
type ValueFlow = { readonly from: string; readonly held: boolean; readonly deep: boolean; readonly followed: boolean };

const STATEMENT = /(?:Statement|Declaration|Definition)$/;
const COMPOUND = /^(?:Script|Body|Block|ClassBody)$/;
const STATEMENT_OR_COMPOUND = new RegExp(`${STATEMENT.source}|${COMPOUND.source}`);

const wordsIn = (text: string): string[] => text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? [];

/**
 * The text that a syntax error makes unreliable. The rest of the file is still read, since the error may only be syntax
 * newer than the parser.
 */
function rangeAroundError(error: SyntaxNode): SourceRange {
  const statement = nearest(error, STATEMENT_OR_COMPOUND);
  const isSimple =
    statement && !COMPOUND.test(statement.name) && !statement.getChild('Body') && !statement.getChild('Block');
  const earlier =
    error.parent?.name === 'Script' && !/Definition|Function|Class/.test(error.prevSibling?.name ?? '')
      ? error.prevSibling
      : null;
  return isSimple ? statement : { from: (earlier ?? error).from, to: error.to };
}

function wholeLines({ from, to }: SourceRange, source: string): SourceRange {
  const end = source.indexOf('\n', Math.max(from, to - 1));
  return { from: source.lastIndexOf('\n', from - 1) + 1, to: end < 0 ? source.length : end };
}

function importReason(name: SyntaxNode, text: string): UnknownValue | undefined {
  const isImported = nearest(name, /^Import(?:Statement|Declaration)$/) !== undefined;
  return isImported
    ? unknown(name.from, `${text} is imported in a branch or a function. Point at the file that defines it`)
    : undefined;
}

export function findUntrackedChanges({ source, root, statements, scoping }: ParsedProgram): UntrackedChanges {
  const followed = new Set(
    statements
      .flatMap((statement) =>
        statement.kind === 'assign' ? statement.targets : statement.kind === 'change' ? [statement.target] : [],
      )
      .map((target) => rootOf(target)?.at),
  );
  const names = findAll(root, (name) => /^(?:VariableName|VariableDefinition|this)$/.test(name));
  const variableOf = variableResolver(names, source, scoping);
  const keyOf = (node: SyntaxNode): string =>
    node.name.startsWith('Property') ? `.${textOf(source, node)}` : variableOf(node);
  const parameters = parametersOf(root, source);
  const rebound = new Map<string, UnknownValue>();
  const changes: { key: string; change: Mutation; followed: boolean }[] = [];
  const flows = new Map<string, ValueFlow[]>();
  const markUnknown = (words: readonly string[], reason: UnknownValue): void => {
    for (const key of words) {
      if (!rebound.has(key)) rebound.set(key, reason);
      changes.push({ key, change: { reason, deep: true }, followed: false });
    }
  };

  let errorLines: SourceRange = { from: -1, to: -1 };
  for (const error of findAll(root, (name) => name === '⚠')) {
    const span = rangeAroundError(error);
    // One long line may hold thousands of errors.
    if (span.from >= errorLines.from && span.to <= errorLines.to) continue;
    errorLines = wholeLines(span, source);
    markUnknown(
      wordsIn(source.slice(errorLines.from, errorLines.to)),
      unknown(error.from, 'there is a syntax error here, or syntax that the reader does not know'),
    );
  }

  for (const name of names) {
    const [key, text, isFollowed] = [variableOf(name), textOf(source, name), followed.has(name.from)];
    const unsure = (verb: string): UnknownValue =>
      unknown(name.from, `${text} is ${verb} here in a way that cannot be followed without running the file`);
    const changed = (changedKey: string, deep: boolean): void =>
      void changes.push({ key: changedKey, change: { reason: unsure('changed'), deep }, followed: isFollowed });
    if (/^(?:globals|exec|eval)$/.test(text) && name.nextSibling?.name === 'ArgList')
      markUnknown(
        wordsIn(textOf(source, nearest(name, STATEMENT))),
        unknown(name.from, `the effect of ${text}() cannot be known without running the file`),
      );
    if (scoping.binds(name)) {
      const functionName = /^Function(?:Definition|Declaration)$/.test(name.parent?.name ?? '') ? text : undefined;
      if (!isFollowed && !rebound.has(key))
        rebound.set(key, importReason(name, text) ?? { ...unsure('set'), functionName });
      if (name.nextSibling?.name === 'UpdateOp') changed(key, false);
      continue;
    }
    const use = useOf(name, source, parameters);
    if (use.kind === 'changes') {
      changed(key, use.deep);
      if (use.property) changed(`.${use.property}`, false);
      continue;
    }
    for (const receiver of use.into) {
      const held = receiver.name === 'VariableName' && receiver.parent?.name === 'MemberExpression';
      // A local object such as `self` has many unrelated properties, so the flow is tracked by the property's name
      // instead.
      if (held && keyOf(receiver).includes('@')) continue;
      const flow = { from: key, held, deep: use.deep, followed: use.plain && followed.has(receiver.from) };
      if (flows.get(keyOf(receiver))?.push(flow) === undefined) flows.set(keyOf(receiver), [flow]);
    }
  }

  // A change also affects every variable whose value may have flowed into the changed one, unless the evaluator tracks
  // both the change and the flow.
  const changed = new Map<string, Mutation>();
  const seen = new Set<string>();
  for (const { key, change, followed: isFollowed } of changes) {
    const stillFollowed = isFollowed && !rebound.has(key);
    const visit = `${key} ${change.deep} ${stillFollowed}`;
    if (seen.has(visit)) continue;
    seen.add(visit);
    if (!stillFollowed && (change.deep || !changed.has(key))) changed.set(key, change);
    for (const flow of (flows.get(key) ?? []).filter(({ held }) => change.deep || !held))
      changes.push({
        key: flow.from,
        change: { ...change, deep: change.deep || flow.deep },
        followed: stillFollowed && flow.followed,
      });
  }
  return { rebound, changed };
}
