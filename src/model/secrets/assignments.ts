// Values that follow a secret's name, in the ways that programs print them.
import { isSecretName } from './names.js';
import { looksRandom } from './randomness.js';
import type { Span } from './spans.js';

const QUOTE = String.raw`\\{0,7}["']`;
/** What can stand between a name and its value. The groups tell the kinds apart. */
const SEPARATOR = [
  // {"name": "API_KEY", "value": …} and <add key="ApiKey" value=…>
  String.raw`(?:${QUOTE})?,?\s+(?:${QUOTE})?value(?:${QUOTE})? ?[:=] *|${QUOTE},${QUOTE}value${QUOTE}:`,
  // =, :, :=, => and ->, also after env["NAME"] and after the type in `name: str = …`
  String.raw`(?:${QUOTE}\]?)?(?:: (?:str|string)\b)? *(?:=>|:=|->|={1,3}|:(?!:)) *`,
  String.raw`(?<element>(?:${QUOTE})?>(?:<!\[CDATA\[)?)`,
  String.raw`(?<comma>${QUOTE}, *)(?=b?${QUOTE})`,
  String.raw`(?<space> +(?:(?:is|was|set to) +)?)`,
].join('|');
const NAME = new RegExp(String.raw`(?<![\w-])(?<name>[\w-]+)(?=(?<separator>${SEPARATOR}))`, 'g');

/** A string whose closing quote is missing runs to the end of the line. */
const QUOTED =
  /(?:\w{1,12}\(|[bru])?(?:(\\{1,7}["']).*?(?:(?<!\\)\1|$)|("""|'''|["'`])(?:\\.|[^\\\n])*?(?:\2|\\?$))|\[ ?\\?["'][^\]\n]*\]?|\{[^{}"':\n]{1,200}\}/my;
/** Punctuation belongs to an unquoted value, unless it ends the value or starts the next field. */
const UNQUOTED =
  /(?:(?:Bearer|Basic|Token|Bot|ApiKey|Api-Key|Key|SSWS|Negotiate|NTLM) +)?(?![{[](?:\s|$)|\{\\?["'\w]{1,40} ?:)(?:[^\s"'\\,;&)}\]]|\$\{[\w:-]{1,80}\}|["'\\,;&)}\]](?![\s"'\\,;&)}\]]|$|[\w-]{1,40}[=:]))+(?:(?<=\$\{[\w:-]{1,80})\})?/iy;
const ELEMENT_TEXT = /[^<\n]+(?=<\/|\]\]>)/y;
const HEADER_LIST = /(?:[^"'\n]|(?<==)"[^"\n]{0,500}")+/y;
const PHRASE = /(?:(?![,;]? [\w-]{1,40}[=:]| #).)+/y;
/** What a program prints to say that it has no secret. */
const NO_VALUE =
  /^["'[<(]?(?:true|false|null|nil|none|undefined|missing|required|expired|invalid|not|unset|empty|redacted|\*+|[|>][+-]?)?["'\]>).]?$/i;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function valueAt(text: string, at: number, name: string, before: string): string | undefined {
  const quoted = matchAt(QUOTED, text, at);
  if (quoted) return quoted;
  if (/cookies?$/i.test(name) || /^(?:Digest|OAuth|AWS4\S*) /.test(text.slice(at, at + 20)))
    return matchAt(HEADER_LIST, text, at);
  const word = matchAt(UNQUOTED, text, at);
  // In YAML and INI files, a password with spaces needs no quotes.
  const isSetting = /pass|secret|mnemonic/i.test(name) && /(?:^|\n) *$/.test(before) && text[at - 1] === ' ';
  return word && isSetting && !NO_VALUE.test(word) ? matchAt(PHRASE, text, at) : word;
}

/** After a mere space, as in `invalid token abc123xyz`, the value itself has to look the part. */
function isSecretInProse(name: string, value: string): boolean {
  if (/^["']?[/~.]/.test(value)) return false;
  if (looksRandom(value)) return true;
  const isQuoted = /^["'].{6}/.test(value) && /pass|secret/i.test(name);
  return isQuoted || (value.length >= 8 && /\d/.test(value) && /[a-z]{2}/i.test(value) && !/[=:]/.test(value));
}

export function assignedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (const { index, groups = {} } of text.matchAll(NAME)) {
    const { name = '', separator = '', element, comma, space } = groups;
    if (index + name.length < done || !isSecretName(name)) continue;
    const start = index + name.length + separator.length;
    const before = text.slice(Math.max(0, index - 24), index);
    const isFlag = name.startsWith('-');
    // A pair in a tuple or an argument list, and not a list of names.
    if (comma && !isFlag && !/\(b?["']$/.test(before)) continue;
    // A closing tag, or a file's name before a line number.
    if (before.endsWith('</') || (before.endsWith('/') && separator.startsWith(':'))) continue;
    const value = element
      ? matchAt(ELEMENT_TEXT, text, start)
      : space
        ? (matchAt(QUOTED, text, start) ?? matchAt(UNQUOTED, text, start))
        : valueAt(text, start, name, before);
    if (!value || NO_VALUE.test(value)) continue;
    // `Missing key: API_KEY` names the variable to set.
    if (/^key$/i.test(name) && /^["']?[A-Z]+(?:_[A-Z]+)+["']?$/.test(value)) continue;
    if (space && (isFlag ? value.startsWith('-') : !isSecretInProse(name, value))) continue;
    done = start + value.length;
    spans.push([start, done]);
  }
  return spans;
}
