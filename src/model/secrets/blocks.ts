// Secrets that take several lines: PEM and PGP private keys, and YAML's blocks.
import { isSecretName } from './names.js';
import { shifted, type Span } from './spans.js';

const KEY_MARKER = /-{4,5} ?(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
/** A line of a key, behind whatever a logger puts in front, and perhaps quoted. */
const KEY_LINE = /(?<![^\s"'\]|:>])([A-Za-z\d+/=]+)(?:\\r|\\n|["', +]){0,8}$/d;
const KEY_HEADER = /^\s*$|\b(?:Proc-Type|DEK-Info|Version|Comment): /;
const BLOCK_START = /^( *)(?:- )?([\w.-]+):( +[|>][+-]?)? *$/;

/** Returns a function that must be given every line of one stream, in order. */
export function createBlockFinder(): (line: string) => Span[] {
  let inKey = false;
  let keyColumn: number | undefined;
  let block: { readonly indent: number; readonly isString: boolean } | undefined;

  function keySpans(line: string): Span[] {
    const spans: Span[] = [];
    let from: number | undefined;
    // `matchAll` copies its pattern, which is slow over a flood of lines.
    const markers = line.includes('PRIVATE KEY') ? line.matchAll(KEY_MARKER) : [];
    for (const { 0: marker, 1: kind, index } of markers) {
      const endsBody = from !== undefined || /[\w+/=]/.test(line.charAt(index - 1));
      if (kind === 'END' && inKey && endsBody) spans.push([from ?? 0, index]);
      inKey = kind === 'BEGIN';
      from = inKey ? index + marker.length : index;
    }
    if (from !== undefined) return inKey ? [...spans, [from, line.length]] : spans;
    if (!inKey || KEY_HEADER.test(line)) return [];
    const body = KEY_LINE.exec(line)?.indices?.[1];
    // A key that is cut short has no end marker, and must not hide the error that follows it.
    inKey =
      body !== undefined &&
      (body[1] - body[0] >= 16 || body[0] === keyColumn || !/[a-z] $/i.test(line.slice(0, body[0])));
    keyColumn = body?.[0];
    return inKey && body ? [body] : [];
  }

  return (line) => {
    const indent = line.search(/\S/);
    if (block && indent < 0) return [];
    // The fields of a nested table are judged by their own names.
    if (block && indent > block.indent && (block.isString || !/:(?: |$)/.test(line))) return [[indent, line.length]];
    const [, spaces = '', name, style] = BLOCK_START.exec(line) ?? [];
    block = name && isSecretName(name) ? { indent: spaces.length, isString: style !== undefined } : undefined;
    return keySpans(line);
  };
}

/** The same for a whole text, which may be the tail of a stream and so begin in the middle of a key. */
export function blockSecrets(text: string): Span[] {
  const find = createBlockFinder();
  let isAllBase64 = true;
  return [...text.matchAll(/^.*$/gm)].flatMap(({ 0: line, index }) => {
    const spans = shifted(find(line), index);
    if (isAllBase64 && line.search(KEY_MARKER) === 0 && line.includes('END')) spans.push([0, index - 1]);
    isAllBase64 &&= /^[A-Za-z\d+/=]+$/.test(line);
    return spans;
  });
}
