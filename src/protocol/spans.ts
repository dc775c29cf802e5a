// Finds where JSON values lie without parsing them. JSON.parse cannot do that: it rounds large ids, cannot say where
// a message starts behind other text, and takes far too long over a reply of many megabytes.
// Text here is decoded as latin1, so that an offset in it is an offset in the bytes.

export type JsonSpan = { readonly start: number; readonly end: number };

type ObjectMembers = {
  readonly whole: ReadonlyMap<string, JsonSpan>;
  /** The key whose value runs past the end of the text. */
  readonly cut?: string;
};

const SCALAR = /[\w.+-]/;

function isEscaped(text: string, quote: number): boolean {
  let before = quote;
  while (text[before - 1] === '\\') before -= 1;
  return (quote - before) % 2 === 1;
}

/** The next quote that delimits a string. Escapes read the same from either side, so this works in both directions. */
function otherQuote(text: string, from: number, step: 1 | -1): number {
  let at = from;
  do {
    if (at + step < 0) return -1;
    at = step === 1 ? text.indexOf('"', at + 1) : text.lastIndexOf('"', at - 1);
  } while (at >= 0 && isEscaped(text, at));
  return at;
}

/** From one end of a value to its other end, or -1 if the text runs out first. */
export function otherEnd(text: string, from: number, step: 1 | -1): number {
  let at = from;
  if (SCALAR.test(text[at] ?? '')) {
    while (SCALAR.test(text[at + step] ?? '')) at += step;
    return text[at + step] === undefined ? -1 : at;
  }
  for (let depth = 0; at >= 0 && at < text.length; at += step) {
    const character = text[at];
    if (character === '"') at = otherQuote(text, at, step);
    else if (character === '{' || character === '[') depth += step;
    else if (character === '}' || character === ']') depth -= step;
    else if (depth === 0) return -1;
    if (at < 0 || depth < 0) return -1;
    if (depth === 0) return at;
  }
  return -1;
}

export function skipSpace(text: string, from: number, step: 1 | -1): number {
  let at = from;
  while (text[at] === ' ' || text[at] === '\n' || text[at] === '\r' || text[at] === '\t') at += step;
  return at;
}

function keyBetween(text: string, open: number, close: number): string {
  return text
    .slice(open + 1, close)
    .replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** The members of the object that opens at `from`, as far as the text goes. */
export function leadingMembers(text: string, from: number): ObjectMembers {
  const whole = new Map<string, JsonSpan>();
  for (let at = from; text[at] === (at === from ? '{' : ','); ) {
    const open = skipSpace(text, at + 1, 1);
    const close = text[open] === '"' ? otherQuote(text, open, 1) : -1;
    const colon = skipSpace(text, close + 1, 1);
    if (close < 0 || text[colon] !== ':') break;
    const start = skipSpace(text, colon + 1, 1);
    const last = otherEnd(text, start, 1);
    if (last < 0) return { whole, cut: keyBetween(text, open, close) };
    whole.set(keyBetween(text, open, close), { start, end: last + 1 });
    at = skipSpace(text, last + 1, 1);
  }
  return { whole };
}

/** The members of the object that the text ends with, as far back as the text goes. */
export function trailingMembers(text: string): ReadonlyMap<string, JsonSpan> {
  const whole = new Map<string, JsonSpan>();
  const from = skipSpace(text, text.length - 1, -1);
  for (let at = from; text[at] === (at === from ? '}' : ','); ) {
    const last = skipSpace(text, at - 1, -1);
    const start = otherEnd(text, last, -1);
    const colon = skipSpace(text, start - 1, -1);
    const close = skipSpace(text, colon - 1, -1);
    const open = start >= 0 && text[colon] === ':' && text[close] === '"' ? otherQuote(text, close, -1) : -1;
    if (open < 0) break;
    const key = keyBetween(text, open, close);
    if (!whole.has(key)) whole.set(key, { start, end: last + 1 });
    at = skipSpace(text, open - 1, -1);
  }
  return whole;
}

/** The positions of the elements of an array. The text must be valid JSON. */
export function elements(text: string): JsonSpan[] {
  const found: JsonSpan[] = [];
  for (let at = text.indexOf('['); text[at] === '[' || text[at] === ','; ) {
    const start = skipSpace(text, at + 1, 1);
    const last = otherEnd(text, start, 1);
    if (last < 0) break;
    found.push({ start, end: last + 1 });
    at = skipSpace(text, last + 1, 1);
  }
  return found;
}

/** The position of the value at a path of keys. */
export function spanAt(text: string, path: readonly string[]): JsonSpan | undefined {
  let span: JsonSpan | undefined = { start: skipSpace(text, 0, 1), end: text.length };
  for (const key of path) span = span && leadingMembers(text, span.start).whole.get(key);
  return span;
}
