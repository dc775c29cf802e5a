// Variable scopes in Python and JavaScript, to tell a top-level constant from a local variable of the same name.
import type { SyntaxNode } from '@lezer/common';
import { ancestorsOf, childrenOf, findAll, nearest, textOf } from '../source/syntax-nodes.js';

/** How one language gives a name its value, and where that name is seen. */
export type ScopingRules = {
  /** The scope in which this occurrence declares its name; undefined when it only uses or reassigns it. */
  readonly declaredIn: (name: SyntaxNode) => SyntaxNode | undefined;
  /** Whether this occurrence gives the name a new value. */
  readonly binds: (name: SyntaxNode) => boolean;
  /** The variables that stand for what the file exports. */
  readonly exportNames: readonly string[];
};

const PATTERN = /^(?:Tuple|Array|Parenthesized)Expression$/;

/** Whether a node is, or is unpacked into, what an assignment, `for`, `as` or `del` writes to. */
export function isTarget(node: SyntaxNode): boolean {
  let whole = node;
  while (whole.parent && PATTERN.test(whole.parent.name)) whole = whole.parent;
  const { parent } = whole;
  const precedes = (separator: SyntaxNode | null | undefined): boolean => whole.from < (separator?.from ?? -1);
  switch (parent?.name) {
    case 'AssignStatement':
      return precedes(parent.getChildren('AssignOp').at(-1));
    case 'UpdateStatement':
    case 'NamedExpression':
    case 'AssignmentExpression':
      return whole.from === parent.from;
    case 'ForStatement':
    case 'ForInSpec':
    case 'ForOfSpec':
      return precedes(parent.getChild('in') ?? parent.getChild('of'));
    case 'WithStatement':
    case 'TryStatement':
      return whole.prevSibling?.name === 'as';
    case 'DeleteStatement':
      return true;
    case 'UnaryExpression':
      return parent.firstChild?.name === 'delete';
    case 'PostfixExpression':
      return parent.lastChild?.name === 'ArithOp';
    default:
      return false;
  }
}

const PYTHON_SCOPE = /^(?:FunctionDefinition|LambdaExpression|ClassDefinition|Script)$/;

function pythonBinds(name: SyntaxNode): boolean {
  const { parent, prevSibling } = name;
  if (parent?.name === 'ImportStatement') {
    let after = name.nextSibling;
    while (after?.name === '.') after = after.nextSibling?.nextSibling ?? null;
    return name.from > (parent.getChild('import')?.from ?? 0) && after?.name !== 'as' && prevSibling?.name !== '.';
  }
  if (parent?.name === 'ParamList') return prevSibling?.name !== 'AssignOp';
  return /^(?:(?:Function|Class)Definition|CapturePattern|AsPattern)$/.test(parent?.name ?? '') || isTarget(name);
}

export function pythonScoping(root: SyntaxNode, source: string): ScopingRules {
  const shared = new Set(
    findAll(root, (name) => name === 'ScopeStatement').flatMap((statement) =>
      childrenOf(statement).map((name) => `${textOf(source, name)}@${nearest(statement, PYTHON_SCOPE)?.from}`),
    ),
  );
  return {
    exportNames: [],
    binds: pythonBinds,
    declaredIn(name) {
      if (!pythonBinds(name)) return undefined;
      // A function's own name belongs to the scope around it.
      const scope = nearest(name.parent?.name.endsWith('Definition') ? name.parent : name, PYTHON_SCOPE);
      return shared.has(`${textOf(source, name)}@${scope?.from}`) ? undefined : scope;
    },
  };
}

const SCRIPT_FUNCTION = /^(?:Function(?:Declaration|Expression)|ArrowFunction|MethodDeclaration|Property|Script)$/;
const SCRIPT_BLOCK = /^(?:Block|ForStatement|SwitchBody|CatchClause|Script)$/;

export const SCRIPT_SCOPING: ScopingRules = {
  exportNames: ['module', 'exports', 'default'],
  binds: (name) => name.name === 'VariableDefinition' || isTarget(name),
  declaredIn(name) {
    if (name.name !== 'VariableDefinition') return undefined;
    const owner = [...ancestorsOf(name)].find((node) => !node.name.includes('Pattern'));
    if (owner === undefined || owner.name === 'AssignmentExpression') return undefined;
    return nearest(name, owner.name === 'ParamList' || owner.getChild('var') ? SCRIPT_FUNCTION : SCRIPT_BLOCK);
  },
};

/**
 * Returns a function that gives each occurrence its variable's key: `NAME` at the top level, and `NAME@scope`
 * elsewhere.
 */
export function variableResolver(
  names: readonly SyntaxNode[],
  source: string,
  scoping: ScopingRules,
): (name: SyntaxNode) => string {
  const keyIn = (scope: SyntaxNode, name: SyntaxNode): string => `${textOf(source, name)}@${scope.name}${scope.from}`;
  const declared = new Set<string>();
  for (const name of names) {
    const scope = scoping.declaredIn(name);
    if (scope?.parent) declared.add(keyIn(scope, name));
  }
  return (name) => {
    let inFunction = false;
    for (const scope of ancestorsOf(name)) {
      // A Python method does not see the names of its class.
      const isVisible = !(inFunction && scope.name === 'ClassDefinition');
      if (isVisible && declared.has(keyIn(scope, name))) return keyIn(scope, name);
      inFunction ||= scope.name === 'FunctionDefinition';
    }
    return textOf(source, name);
  };
}
