import type { Parser, SyntaxNode, Tree } from '@lezer/common';
import { MAX_DEPTH, tooDeep } from '../../files/parser-limits.js';

/** Where brackets first stand far too deep, if those in strings and comments count as well. */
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

/** The syntax tree, unless brackets, blocks or chains of operators make it too deep to walk. */
export function parseTree(parser: Parser, source: string): SyntaxNode {
  // Only the parser can tell code from text. Giving it the start alone refuses a file of brackets at once.
  const suspect = suspectOffset(source);
  if (suspect !== undefined) checkDepth(parser.parse(source.slice(0, suspect)));
  const tree = parser.parse(source);
  checkDepth(tree);
  return tree.topNode;
}
