// What a Python file's functions call, start in threads and exit through. The rules that need this span files.
import type { SyntaxNode } from '@lezer/common';
import { positionOf } from '../../files/text-file.js';
import { childrenOf, findAll, itemsOf, nearest, textOf } from './syntax-nodes.js';

/** `calls` are dotted names as written. `runsServer` says that one looks like an MCP SDK's `run()`. */
export type CodeFacts = { readonly calls: readonly string[]; readonly runsServer: boolean };

/** `exits` are the lines that raise `SystemExit`. */
export type FunctionFacts = CodeFacts & { readonly name: string; readonly exits: readonly number[] };

export type ThreadTarget = { readonly name: string; readonly line: number };

export const SOFT_EXIT = /^(?:sys\.exit|exit|quit)$/;
/** A thread that does one of these has told the main thread to stop. */
const STOPS_MAIN = /(?:^|\.)(?:kill|killpg|interrupt_main|raise_signal|pthread_kill)$/;
const RUNS_ARGUMENT = /^(?:asyncio|anyio|trio|uvloop)\.run$/;
const NOT_A_SERVER = /^(?:asyncio|anyio|trio|uvloop|subprocess|uvicorn|self)$/;

/** The nodes under this one that are not inside a function of their own. */
function ownNodes(body: SyntaxNode, kind: string): SyntaxNode[] {
  return findAll(body, (name) => name === kind).filter(
    (node) => (nearest(node, /^FunctionDefinition$/)?.from ?? -1) < body.from,
  );
}

function isServerRun(callee: string, source: string): boolean {
  if (/(?:^|\.)(?:stdio_server|run_stdio_async)$/.test(callee)) return true;
  const receiver = /(\w+)\.run(?:_async)?$/.exec(callee)?.[1];
  if (receiver === undefined || NOT_A_SERVER.test(receiver)) return false;
  const constructor = new RegExp(String.raw`\b${receiver}(?:: ?\w+)? ?= ?([\w.]+)[([]`).exec(source)?.[1];
  return /mcp|server|app|hub/i.test(constructor ?? receiver);
}

export function factsOf(body: SyntaxNode, source: string): CodeFacts {
  const calls = ownNodes(body, 'CallExpression').map((call) => {
    const callee = textOf(source, call.firstChild);
    return RUNS_ARGUMENT.test(callee) ? textOf(source, call.lastChild?.firstChild?.nextSibling) : callee;
  });
  const named = [...new Set(calls)].filter((callee) => /^[\w.]+$/.test(callee));
  return { calls: named, runsServer: named.some((callee) => isServerRun(callee, source)) };
}

export function functionsOf(root: SyntaxNode, source: string): FunctionFacts[] {
  return findAll(root, (name) => name === 'FunctionDefinition').map((definition) => {
    const body = definition.getChild('Body') ?? definition;
    const facts = factsOf(body, source);
    const exits = [
      ...ownNodes(body, 'CallExpression').filter((call) => SOFT_EXIT.test(textOf(source, call.firstChild))),
      ...ownNodes(body, 'RaiseStatement').filter((raise) => /^raise\s+SystemExit\b/.test(textOf(source, raise))),
    ];
    return {
      ...facts,
      name: textOf(source, definition.getChild('VariableName')),
      exits: facts.calls.some((callee) => STOPS_MAIN.test(callee))
        ? []
        : exits.map(({ from }) => positionOf(source, from).line),
    };
  });
}

/** The functions that run in a thread: targets of `Thread` and `Timer`, and `run` of a subclass. */
export function threadTargetsOf(root: SyntaxNode, source: string): ThreadTarget[] {
  return findAll(root, (name) => name === 'CallExpression' || name === 'ClassDefinition').flatMap((node) => {
    const list = node.getChild('ArgList');
    const at = (name: string): ThreadTarget => ({ name, line: positionOf(source, node.from).line });
    if (node.name === 'ClassDefinition') return /\bThread\b/.test(textOf(source, list)) ? at('run') : [];
    const kind = /(?:^|\.)(Thread|Timer|start_new_thread)$/.exec(textOf(source, node.firstChild))?.[1];
    if (!kind || !list) return [];
    const args = itemsOf(list);
    const named = args.find(
      ([key, sign]) => sign?.name === 'AssignOp' && /^(?:target|function)$/.test(textOf(source, key)),
    );
    const target = (named ?? args[kind === 'start_new_thread' ? 0 : 1])?.at(-1);
    if (target?.name !== 'LambdaExpression') return target ? at(textOf(source, target)) : [];
    return factsOf(childrenOf(target).at(-1) ?? target, source).calls.map(at);
  });
}
