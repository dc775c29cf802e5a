import { type ListValue, type SourceRange, unknown, type StaticValue } from './value.js';

/** A comment, a quoted name, a separator, or a name with an optional `(…)`, as in the permission rule `Bash(git *)`. */
const TOKEN = /(#.*|\/\/.*)|"([^"]*)"|'([^']*)'|([,;\t])|([^\s,;#(]+(?:\([^)]*\))?|\S)/g;
const BULLET = /^\s*(?:[-*+]|\d+[.)]) +(?=[^\s#])/;

function readLine(line: string, start: number, list: ListValue, spans: SourceRange[]): void {
  const skipped = BULLET.exec(line)?.[0].length ?? 0;
  let previous: string | undefined;
  for (const match of line.slice(skipped).matchAll(TOKEN)) {
    const [whole, comment, double, single, separator, bare] = match;
    const at = start + skipped + match.index;
    const text = double ?? single ?? bare;
    if (comment !== undefined) return;
    // Words side by side are a sentence or a title, unless each is plainly a tool's name.
    const isProse =
      previous !== undefined && bare !== undefined && ![previous, bare].every((word) => /[_(]/.test(word));
    previous = separator === undefined ? bare : undefined;
    if (!text) continue;
    if (isProse || (bare !== undefined && /^[^(]*[={}[\]"'\p{Cc}]|:$/u.test(bare))) {
      list.items.push(
        unknown(at, 'this line is not a list of tool names. Start a comment with #, and quote a name that has spaces'),
      );
      return;
    }
    list.items.push({ kind: 'text', at, text });
    spans.push({ from: at, to: at + whole.length });
  }
}

/** Names, one a line or separated by commas. A `[server]` line starts that server's list. */
export function readTextList(text: string): StaticValue {
  const sections = new Map<string, ListValue>();
  const open = (name: string, from: number, to: number): { list: ListValue; spans: SourceRange[] } => {
    const spans: SourceRange[] = [];
    const list = sections.get(name) ?? { kind: 'list', items: [], literals: [] };
    list.literals.unshift({ layout: 'lines', from, to, items: spans });
    sections.set(name, list);
    return { list, spans };
  };
  const top = open('*', text.length, text.length);
  let current = top;
  let start = 0;
  for (const line of text.split('\n')) {
    const server = /^\s*\[([^\]"',]+)\]\s*(?:#.*)?$/.exec(line.trimEnd())?.[1]?.trim();
    if (server) current = open(server, start, start + line.trimEnd().length);
    else readLine(line, start, current.list, current.spans);
    start += line.length + 1;
  }
  if (current === top) return top.list;
  if (top.list.items.length === 0) sections.delete('*');
  // Under `servers`, no section's name can be mistaken for a key such as `tools`.
  return { kind: 'map', entries: new Map([['servers', { kind: 'map', entries: sections }]]) };
}
