// Secrets that take several lines: PEM and PGP private keys, and values below their names.
import { isSecretCollection, isSecretName } from './names.js';
import { shifted, type Span } from './spans.js';

const KEY_MARKER = /-{4,5} ?(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
/** A line of a key, behind whatever a logger puts in front, and perhaps quoted. */
const KEY_LINE = /(?<![^\s"'\]|:>])([A-Za-z\d+/=]+)(?:\\r|\\n|["', +]){0,8}$/d;
const KEY_HEADER = /^\s*$|\b(?:Proc-Type|DEK-Info|Version|Comment): /;
/** A name whose value begins on the next line, in YAML or in pretty-printed JSON or code. */
const BLOCK_START = /^( *)(?:- |\{ ?)?["']?([\w.-]+)["']?(?::| ?=)(?:( +[|>][+-]?)| ?([[{]))? *$/;
/** Node prints a long list of arguments one to a line. */
const FLAG_LINE = /^ *["'](--?[\w-]+)["'],$/;
const FIELD = /^ *(?:- )?["']?[\w.-]+["']?: +(?=\S)(?![\d.]+,?$|[[{]$)/;

type Block = { readonly indent: number; readonly kind: 'string' | 'secrets' | 'other' };

function blockStartedBy(line: string): Block | undefined {
  const [, spaces = '', name = '', style, bracket] = BLOCK_START.exec(line) ?? [];
  if (!name || !isSecretName(name)) return undefined;
  if (style) return { indent: spaces.length, kind: 'string' };
  if (isSecretCollection(name)) return { indent: spaces.length, kind: 'secrets' };
  return bracket === '{' ? undefined : { indent: spaces.length, kind: 'other' };
}

/** Where the secret begins in a line of a block. The fields of an ordinary table are judged by their own names. */
function secretStart({ indent, kind }: Block, line: string, start: number): number | undefined {
  // YAML needs no indent for a list, nor JSON for anything.
  const isItem = start === indent && kind !== 'string' && /^(?:- |"[^"]*"[,}]?$)/.test(line.slice(start));
  if (start <= indent && !isItem) return undefined;
  if (kind === 'string') return start;
  if (!/:(?: |$)/.test(line)) return line.startsWith('- ', start) ? start + 2 : start;
  return kind === 'secrets' ? FIELD.exec(line)?.[0].length : undefined;
}

/** Returns a function that must be given every line of one stream, in order. */
export function createBlockFinder(): (line: string) => Span[] {
  let inKey = false;
  let keyColumn: number | undefined;
  let block: Block | undefined;
  let followsSecretFlag = false;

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
    const isFlagValue = followsSecretFlag && /^ *["'](?!-)/.test(line);
    const flag = FLAG_LINE.exec(line)?.[1];
    followsSecretFlag = flag !== undefined && isSecretName(flag);
    const start = isFlagValue ? indent : block && secretStart(block, line, indent);
    if (start !== undefined) return [[start, line.length]];
    const inner = blockStartedBy(line);
    // A number among a table's secrets does not end the table.
    if (inner || block?.kind !== 'secrets' || indent <= block.indent) block = inner;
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
