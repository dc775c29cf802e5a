// The small language that both Python and JavaScript source are translated into, for the evaluator.
import type { SyntaxNode } from '@lezer/common';
import type { ScopingRules } from './scoping.js';
import type { ListLiteral, TextValue, UnknownValue } from './value.js';

/** `remove` is Python's, which takes only the first of two equal entries out of a list. */
export type Operator = 'union' | 'minus' | 'remove' | 'intersect';

/** What `path` leads to in another module or, without `module`, in this one. */
export type ImportExpression = {
  readonly kind: 'import';
  readonly at: number;
  readonly module?: string;
  readonly path: readonly string[];
};

/** An expression that can be evaluated without running the file. `at` is an offset in the source. */
export type Expression =
  | TextValue
  | UnknownValue
  | { readonly kind: 'name'; readonly at: number; readonly name: string }
  | ImportExpression
  /** `property` is the name after a dot. */
  | {
      readonly kind: 'member';
      readonly at: number;
      readonly of: Expression;
      readonly key: Expression;
      readonly property?: string;
    }
  | {
      readonly kind: 'list';
      readonly parts: readonly ListPart[];
      readonly literal?: ListLiteral;
      readonly frozen?: boolean;
    }
  /** An entry without a key is a spread. */
  | { readonly kind: 'map'; readonly at: number; readonly entries: readonly { key?: Expression; value: Expression }[] }
  | { readonly kind: 'copy'; readonly at: number; readonly of: Expression; readonly frozen?: boolean }
  | { readonly kind: 'split'; readonly at: number; readonly of: Expression; readonly separator?: string }
  /** `plus` joins strings too. */
  | {
      readonly kind: 'combine';
      readonly at: number;
      readonly operator: Operator | 'plus';
      readonly left: Expression;
      readonly right: Expression;
    };

export type ListPart = { readonly at: number; readonly value: Expression; readonly spread?: boolean };

/** A statement at the top level of the file, which therefore runs exactly once. */
export type Statement =
  | { readonly kind: 'assign'; readonly targets: readonly Expression[]; readonly value: Expression }
  /** `rebinds` marks `|=`, `+=` and the like, which assign a new value where the old one is immutable. */
  | {
      readonly kind: 'change';
      readonly at: number;
      readonly target: Expression;
      readonly operator: Operator | 'plus';
      readonly operand: Expression;
      readonly rebinds?: boolean;
    }
  /** Python's `import *`, which `replaces` variables of the same names, or JavaScript's `export *`, which does not. */
  | { readonly kind: 'import-all'; readonly at: number; readonly module: string; readonly replaces: boolean };

export type ParsedProgram = {
  readonly source: string;
  readonly root: SyntaxNode;
  readonly statements: readonly Statement[];
  readonly scoping: ScopingRules;
  /** Translates an expression anywhere in the file. */
  readonly expression: (node: SyntaxNode) => Expression;
};

/** The statement that binds a variable to something imported. */
export const importAs = (name: string, value: ImportExpression): Statement => ({
  kind: 'assign',
  targets: [{ kind: 'name', at: value.at, name }],
  value,
});

export const needsRunning = (at: number, what: string): UnknownValue => ({
  kind: 'unknown',
  at,
  why: `${what} cannot be known without running the file`,
});

/** The variable that an expression such as `TOOLS["docs"]` starts from. */
export function rootOf(expression: Expression): Extract<Expression, { kind: 'name' }> | undefined {
  if (expression.kind === 'member') return rootOf(expression.of);
  return expression.kind === 'name' ? expression : undefined;
}

const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|(\r?\n)|([^]))/gi;
const SIMPLE_ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\\': '\\', '"': '"', "'": "'" };

/** A string's body with the escapes that both languages share; undefined if it has any other. */
export function unescaped(body: string): string | undefined {
  let understood = true;
  const text = body.replace(ESCAPE, (whole, byte?: string, unit?: string, lineEnd?: string, other = '') => {
    const digits = /^\\[xu]/.test(whole) ? (byte ?? unit) : undefined;
    const meant = digits ? String.fromCharCode(Number.parseInt(digits, 16)) : lineEnd ? '' : SIMPLE_ESCAPES[other];
    understood &&= meant !== undefined;
    return meant ?? '';
  });
  return understood ? text : undefined;
}
