// Inserting names into a list's text, with the quotes, separators and indentation that it already uses.
import type { ListFormat } from './list-parser.js';
import type { ListLiteral, SourceRange } from './value.js';

const splice = (text: string, at: number, addition: string): string => text.slice(0, at) + addition + text.slice(at);

const startOfLine = (text: string, at: number): number =>
  at === 0 ? 0 : Math.max(text.lastIndexOf('\n', at - 1), text.lastIndexOf('\r', at - 1)) + 1;

function endOfLine(text: string, at: number): number {
  const found = text.slice(at).search(/[\r\n]/);
  return found < 0 ? text.length : at + found;
}

const indentAt = (text: string, at: number): string => /^[ \t]*/.exec(text.slice(startOfLine(text, at), at))?.[0] ?? '';

/** Chooses the quote for a name: the one that the list uses, or else the file. */
function quoting(text: string, literal: ListLiteral, format: ListFormat): (name: string) => string {
  const used = literal.items.map(({ from, to }) => /["'`]$/.exec(text.slice(from, to))?.[0]);
  if (format === 'text' || format === 'yaml')
    return (name) => used.at(-1) ?? (/^\w[\w./-]*$/.test(name) && name !== 'null' ? '' : '"');
  const commonest = text.split("'").length > text.split('"').length && format !== 'json' ? "'" : '"';
  const quote = used.findLast(Boolean) ?? commonest;
  return () => quote;
}

/** What the file puts between two entries on one line. */
function separatorIn(text: string, items: readonly SourceRange[]): string | undefined {
  const gaps = items.slice(1).map((item, at) => text.slice(items[at]?.to, item.from));
  return gaps.findLast((gap) => /^[ \t,;]+$/.test(gap));
}

function inLines(text: string, literal: ListLiteral, entries: readonly string[], lineEnd: string): string {
  const last = literal.items.at(-1);
  const lead = last ? text.slice(startOfLine(text, last.from), last.from) : '';
  if (last && (literal.items.at(-2)?.from ?? -1) >= startOfLine(text, last.from)) {
    const separator = separatorIn(text, literal.items) ?? ', ';
    return splice(text, last.to, entries.map((entry) => separator + entry).join(''));
  }
  const trail = last && text[last.to] === ',' ? ',' : '';
  const at = endOfLine(text, last?.to ?? literal.to);
  const isFreshLine = at === startOfLine(text, at);
  return splice(
    text,
    at,
    entries.map((entry) => (isFreshLine ? entry + lineEnd : lineEnd + lead + entry + trail)).join(''),
  );
}

function inBrackets(text: string, literal: ListLiteral, entries: readonly string[], lineEnd: string): string {
  const last = literal.items.at(-1);
  const close = literal.to - 1;
  if (!last) {
    const closeLine = startOfLine(text, close);
    // A Python tuple of one needs its comma.
    const comma = text[literal.from] === '(' ? ',' : '';
    if (closeLine <= literal.from)
      return splice(text, literal.from + 1, entries.join(', ') + (entries.length === 1 ? comma : ''));
    const step = /^[ \t]+(?=\S)/m.exec(text)?.[0] ?? '  ';
    return splice(
      text,
      closeLine,
      entries.map((entry) => indentAt(text, close) + step + entry).join(`,${lineEnd}`) + comma + lineEnd,
    );
  }
  const indent = indentAt(text, last.from);
  const startsLine = startOfLine(text, last.from) + indent.length === last.from;
  const end = endOfLine(text, last.to);
  const rest = /^[ \t]*(?:(,)[ \t]*)?(?:#.*|\/\/.*|\/\*.*\*\/[ \t]*)?$/.exec(text.slice(last.to, end));
  if (!rest || close < end || (!startsLine && startOfLine(text, last.from) <= literal.from)) {
    const separator = startsLine ? `,${lineEnd}${indent}` : (separatorIn(text, literal.items) ?? ', ');
    return splice(text, last.to, entries.map((entry) => separator + entry).join(''));
  }
  // New lines go after the last entry's comment, which stays with it.
  const lines = entries.map((entry) => lineEnd + indent + entry).join(',');
  return rest[1] ? splice(text, end, `${lines},`) : splice(splice(text, end, lines), last.to, ',');
}

/** The text with names added at the end of one list, laid out as that list is. Nothing is removed. */
export function insertNames(text: string, literal: ListLiteral, format: ListFormat, names: readonly string[]): string {
  const lineEnd = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
  const quoteFor = quoting(text, literal, format);
  const entries = names.map((name) => quoteFor(name) + name + quoteFor(name));
  return (literal.layout === 'lines' ? inLines : inBrackets)(text, literal, entries, lineEnd);
}
