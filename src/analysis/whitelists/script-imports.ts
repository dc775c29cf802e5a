// Translating JavaScript's imports and re-exports into the statements of program.ts.
import type { SyntaxNode } from '@lezer/common';
import { childrenOf, itemsOf, textOf } from '../source/syntax-nodes.js';
import { type Expression, importAs, type Statement } from './program.js';

export const specifierOf = (string: SyntaxNode, source: string): string => textOf(source, string).slice(1, -1);

/** Reads `import …`, `export { … }` or `export * …`. */
export function importStatements(declaration: SyntaxNode, source: string): Statement[] {
  const from = declaration.getChild('String');
  const module = from ? specifierOf(from, source) : undefined;
  const bind = (alias: SyntaxNode, ...path: string[]): Statement =>
    importAs(textOf(source, alias), { kind: 'import', at: alias.from, module, path });
  return childrenOf(declaration).flatMap((node): Statement[] => {
    if (node.name === 'Star' && node.nextSibling?.name !== 'as' && module !== undefined)
      return [{ kind: 'import-all', at: node.from, module, replaces: false }];
    if (node.name.startsWith('Variable')) return [node.prevSibling?.name === 'as' ? bind(node) : bind(node, 'default')];
    if (!node.name.endsWith('Group')) return [];
    return itemsOf(node).flatMap(([first, ...others]) => {
      const alias = others.at(-1) ?? first;
      const isPlainExport = module === undefined && others.length === 0;
      return !alias || first?.name === 'type' || isPlainExport ? [] : bind(alias, textOf(source, first));
    });
  });
}

/** Reads `const { a, b: c } = require(…)`. */
export function destructuredImports(pattern: SyntaxNode, value: Expression, source: string): Statement[] {
  if (value.kind !== 'import') return [];
  return pattern
    .getChildren('PatternProperty')
    .flatMap(({ firstChild: key, lastChild: alias }) =>
      alias?.name === 'VariableDefinition' && key?.name !== 'Spread'
        ? importAs(textOf(source, alias), { ...value, at: alias.from, path: [textOf(source, key)] })
        : [],
    );
}
