// Two checks on a Python server's source: `os._exit`, and code that handles only one of the two exceptions that a
// disconnected client can cause.
import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import { positionOf } from '../../files/text-file.js';
import { parseTree } from './parse-tree.js';
import {
  type CodeFacts,
  factsOf,
  type FunctionFacts,
  functionsOf,
  type ThreadTarget,
  threadTargetsOf,
} from './python-calls.js';
import { importsIn, type PythonImport } from './python-imports.js';
import { ancestorsOf, childrenOf, findAll, textOf } from './syntax-nodes.js';
import type { SourceIssue } from '../../model/observations.js';

type PythonIssue = Omit<SourceIssue, 'file'>;

export type InspectedPython = {
  readonly kind: 'inspected';
  readonly issues: readonly PythonIssue[];
  readonly imports: readonly PythonImport[];
  readonly functions: readonly FunctionFacts[];
  readonly threadTargets: readonly ThreadTarget[];
  /** Each `except` for a disconnect that an exception group would pass, with what its `try` runs. */
  readonly plainHandlers: readonly (CodeFacts & { readonly line: number })[];
};

const MAX_ISSUES = 100;
const DISCONNECTS = ['BrokenPipeError', 'ConnectionResetError'];
const BASE_CLASSES = new Set([
  'ConnectionError',
  'OSError',
  'IOError',
  'EnvironmentError',
  'socket.error',
  'Exception',
  'BaseException',
]);

function hardExits(root: SyntaxNode, source: string, imports: readonly PythonImport[]): SyntaxNode[] {
  const spellings = new Set(['os._exit']);
  for (const { module, name, alias } of imports) {
    if (module !== 'os' && module !== 'posix') continue;
    if (name === undefined) spellings.add(`${alias}._exit`);
    else if (name === '_exit' || name === '*') spellings.add(name === '*' ? '_exit' : alias);
  }
  // A mention counts as a call does: a watchdog is often `Timer(30, os._exit, [1])`.
  return findAll(root, (name) => name === 'MemberExpression' || name === 'VariableName').filter(
    (node) => node.parent?.name !== 'ImportStatement' && spellings.has(textOf(source, node)),
  );
}

type ExceptionHandler = { readonly node: SyntaxNode; readonly caught: readonly string[] };

/** The `except` clauses of a `try`, or the `suppress(…)` calls of a `with`. */
function handlersOf(
  statement: SyntaxNode,
  source: string,
  groups: ReadonlyMap<string, SyntaxNode>,
): ExceptionHandler[] {
  const classesIn = (node: SyntaxNode, depth = 0): string[] => {
    const text = textOf(source, node).replace(/^builtins\./, '');
    const group = groups.get(text);
    if (group && depth < 5) return classesIn(group, depth + 1);
    return /^(?:VariableName|MemberExpression)$/.test(node.name)
      ? [text]
      : childrenOf(node).flatMap((child) => classesIn(child, depth));
  };
  const children = childrenOf(statement);
  return children.flatMap((node, at) => {
    if (node.name === 'CallExpression' && /^(?:contextlib\.)?suppress$/.test(textOf(source, node.firstChild)))
      return [{ node, caught: node.getChildren('ArgList').flatMap((list) => classesIn(list)) }];
    if (node.name !== 'except') return [];
    const end = children.findIndex(({ name }, index) => index > at && (name === 'as' || name === 'Body'));
    const named = children.slice(at + 1, end);
    return [{ node, caught: named.length === 0 ? ['BaseException'] : named.flatMap((each) => classesIn(each)) }];
  });
}

/** The `try` and `with` statements around this one in the same function, which catch what it does not. */
function enclosing(statement: SyntaxNode): SyntaxNode[] {
  const around = [...ancestorsOf(statement)];
  const end = around.findIndex(({ name }) => name === 'FunctionDefinition');
  return around.slice(0, end < 0 ? undefined : end).filter((outer) => {
    const body = outer.getChild('Body');
    return /^(?:Try|With)Statement$/.test(outer.name) && body !== null && statement.to <= body.to;
  });
}

/** Named tuples of exceptions, as in `GONE = (BrokenPipeError, ConnectionResetError)`. */
function tuplesOf(root: SyntaxNode, source: string): Map<string, SyntaxNode> {
  return new Map(
    findAll(root, (name) => name === 'AssignStatement').flatMap(({ firstChild, lastChild }) =>
      lastChild?.name === 'TupleExpression' ? [[textOf(source, firstChild), lastChild] as const] : [],
    ),
  );
}

/** Whether the handler takes an exception group, and does not just log it and fail. */
function absorbsGroup({ node, caught }: ExceptionHandler, source: string): boolean {
  if (node.nextSibling?.name === '*' || caught.some((name) => name.endsWith('ExceptionGroup'))) return true;
  let body = node.nextSibling;
  while (body && body.name !== 'Body') body = body.nextSibling;
  return (
    caught.some((name) => /^(?:Base)?Exception$/.test(name)) && !/\braise\b|exit\([1-9]/.test(textOf(source, body))
  );
}

function plainHandlers(root: SyntaxNode, source: string): InspectedPython['plainHandlers'] {
  const groups = tuplesOf(root, source);
  return findAll(root, (name) => name === 'TryStatement').flatMap((statement) => {
    const body = statement.getChild('Body');
    const handler = handlersOf(statement, source, groups).find(({ caught }) =>
      caught.some((name) => DISCONNECTS.includes(name) || name === 'ConnectionError'),
    );
    if (!handler || !body) return [];
    const related = [...findAll(statement, (name) => name === 'TryStatement'), ...enclosing(statement)];
    if (related.flatMap((each) => handlersOf(each, source, groups)).some((each) => absorbsGroup(each, source)))
      return [];
    return { ...factsOf(body, source), line: positionOf(source, handler.node.from).line };
  });
}

function partlyHandledDisconnects(
  root: SyntaxNode,
  source: string,
): { node: SyntaxNode; handled: string; missed: string }[] {
  const groups = tuplesOf(root, source);
  return findAll(root, (name) => name === 'TryStatement' || name === 'WithStatement').flatMap((statement) => {
    const own = handlersOf(statement, source, groups);
    return DISCONNECTS.flatMap((handled, at) => {
      const node = own.find(({ caught }) => caught.includes(handled))?.node;
      const missed = DISCONNECTS[1 - at];
      if (!node || !missed) return [];
      // An outer `except Exception` is a last resort, not a handler for a lost client: only the name itself counts there.
      const outer = enclosing(statement).flatMap((each) => handlersOf(each, source, groups));
      const isCovered =
        own.some(({ caught }) => caught.some((name) => name === missed || BASE_CLASSES.has(name))) ||
        outer.some(({ caught }) => caught.includes(missed));
      const isHandledInside = findAll(statement, (name) => name === 'TryStatement').some(
        (inner) =>
          inner.from > statement.from &&
          enclosing(inner).some(({ from }) => from === statement.from) &&
          handlersOf(inner, source, groups).some(({ caught }) => caught.includes(missed)),
      );
      return isCovered || isHandledInside ? [] : [{ node, handled, missed }];
    });
  });
}

/** Applies the source rules to one file, and says what it imports. */
export function inspectPython(source: string): InspectedPython {
  const root = parseTree(parser, source);
  const imports = findAll(root, (name) => name === 'ImportStatement').flatMap((node) => importsIn(node, source));
  const lineOf = (node: SyntaxNode): number => positionOf(source, node.from).line;
  const exits = source.includes('_exit') ? hardExits(root, source, imports) : [];
  const partlyHandled = DISCONNECTS.some((name) => source.includes(name)) ? partlyHandledDisconnects(root, source) : [];
  const issues: PythonIssue[] = [
    ...exits.slice(0, MAX_ISSUES).map((node) => ({
      rule: 'hard-exit' as const,
      line: lineOf(node),
      detail: 'os._exit ends the process with no clean-up and no reply',
    })),
    ...partlyHandled.slice(0, MAX_ISSUES).map(({ node, handled, missed }) => ({
      rule: 'unhandled-disconnect' as const,
      line: lineOf(node),
      detail: `handles ${handled} but not ${missed}`,
    })),
  ];
  return {
    kind: 'inspected',
    issues,
    imports,
    functions: functionsOf(root, source),
    threadTargets: threadTargetsOf(root, source).slice(0, MAX_ISSUES),
    plainHandlers: /BrokenPipe|Connection/.test(source) ? plainHandlers(root, source).slice(0, MAX_ISSUES) : [],
  };
}
