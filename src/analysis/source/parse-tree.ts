import type { Parser, SyntaxNode, Tree } from '@lezer/common';
import { MAX_DEPTH, tooDeep } from '../../files/parser-limits.js';

/**
 * The first offset at which brackets seem nested far too deeply. A guess, since it counts those in strings and comments
 * too.
 */
function suspectOffset(source: string): number | undefined {
  let depth = 0;
  for (const { 0: bracket, index } of source.matchAll(/[()[\]{}]/g)) {
    depth = '([{'.includes(bracket) ? depth + 1 : Math.max(0, depth - 1);
    if (depth > 2 * MAX_DEPTH) return index;
  }
  return undefined;
}

function checkDepth(tree: Tree): void {
  let depth = 0;
  tree.iterate({
    enter({ from }) {
      depth += 1;
      if (depth > MAX_DEPTH) throw tooDeep(from);
    },
    leave() {
      depth -= 1;
    },
  });
}

/** The syntax tree. Throws a `LimitError` if it is too deep to walk by recursion. */
export function parseTree(parser: Parser, source: string): SyntaxNode {
  // Only the parser can confirm the guess. Parsing just that far rejects a huge file of brackets quickly.
  const suspect = suspectOffset(source);
  if (suspect !== undefined) checkDepth(parser.parse(source.slice(0, suspect)));
  const tree = parser.parse(source);
  checkDepth(tree);
  return tree.topNode;
}
