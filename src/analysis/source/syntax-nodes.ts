// Walking a Lezer syntax tree, for Python and JavaScript alike.
import type { SyntaxNode } from '@lezer/common';

/** A node's children, without comments. */
export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling)
    if (!child.name.endsWith('Comment')) children.push(child);
  return children;
}

/** The runs of nodes between separators such as `,`. Empty runs are left out. */
export function splitAt(nodes: readonly SyntaxNode[], separator: string): SyntaxNode[][] {
  const runs: SyntaxNode[][] = [[]];
  for (const node of nodes) {
    if (node.name === separator) runs.push([]);
    else runs.at(-1)?.push(node);
  }
  return runs.filter((run) => run.length > 0);
}

/** What stands between a node's brackets, comma by comma. */
export const itemsOf = (node: SyntaxNode): SyntaxNode[][] => splitAt(childrenOf(node).slice(1, -1), ',');

export const textOf = (source: string, node: SyntaxNode | null | undefined): string =>
  node ? source.slice(node.from, node.to) : '';

export function* ancestorsOf(node: SyntaxNode): Generator<SyntaxNode> {
  for (let parent = node.parent; parent; parent = parent.parent) yield parent;
}

export function nearest(node: SyntaxNode, pattern: RegExp): SyntaxNode | undefined {
  for (const parent of ancestorsOf(node)) if (pattern.test(parent.name)) return parent;
  return undefined;
}

/** Every node at or under this one that passes the test, in source order. */
export function findAll(root: SyntaxNode, test: (name: string) => boolean): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  root.cursor().iterate((node) => {
    if (test(node.name)) found.push(node.node);
  });
  return found;
}

/** Replaces each lone carriage return with a line feed, which leaves every offset as it is. */
export const withLineFeeds = (text: string): string => text.replace(/\r(?!\n)/g, '\n');
