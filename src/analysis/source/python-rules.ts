// Two checks on a Python server's source: `os._exit`, and code that handles only one of the two exceptions that a
// disconnected client can cause.
import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import { positionOf } from '../../files/text-file.js';
import { parseTree } from './parse-tree.js';
import { importsIn, type PythonImport } from './python-imports.js';
import { ancestorsOf, childrenOf, findAll, textOf } from './syntax-nodes.js';
import type { SourceIssue } from '../../model/observations.js';

type PythonIssue = Omit<SourceIssue, 'file'>;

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

function partlyHandledDisconnects(
  root: SyntaxNode,
  source: string,
): { node: SyntaxNode; handled: string; missed: string }[] {
  // As in `GONE = (BrokenPipeError, ConnectionResetError)`.
  const groups = new Map(
    findAll(root, (name) => name === 'AssignStatement').flatMap(({ firstChild, lastChild }) =>
      lastChild?.name === 'TupleExpression' ? [[textOf(source, firstChild), lastChild] as const] : [],
    ),
  );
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
export function inspectPython(source: string): { kind: 'inspected'; issues: PythonIssue[]; imports: PythonImport[] } {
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
  return { kind: 'inspected', issues: issues.sort((a, b) => a.line - b.line), imports };
}
