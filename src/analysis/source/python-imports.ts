import type { SyntaxNode } from '@lezer/common';
import { childrenOf, splitAt, textOf } from './syntax-nodes.js';

/** `module` keeps its leading dots. `name` is what `from` takes out of it. `at` is the offset of the alias. */
export type PythonImport = {
  readonly module: string;
  readonly name?: string;
  readonly alias: string;
  readonly at: number;
};

/** What one `import` or `from … import` statement brings in. */
export function importsIn(statement: SyntaxNode, source: string): PythonImport[] {
  const joined = (nodes: readonly SyntaxNode[]): string => nodes.map((node) => textOf(source, node)).join('');
  const children = childrenOf(statement).filter(({ name }) => name !== '(' && name !== ')');
  const keyword = children.findIndex(({ name }) => name === 'import');
  return splitAt(children.slice(keyword + 1), ',').map((item) => {
    const sides = splitAt(item, 'as');
    const [name = '', alias = name] = sides.map(joined);
    const at = (sides.at(-1)?.[0] ?? statement).from;
    return keyword > 0 ? { module: joined(children.slice(1, keyword)), name, alias, at } : { module: name, alias, at };
  });
}
