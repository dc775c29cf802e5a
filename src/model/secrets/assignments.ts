// Values that follow a secret's name, in the ways that programs print them.
import { isHarmless, isSecretName } from './names.js';
import { isWord, looksRandom } from './randomness.js';
import { MASK, type Span } from './spans.js';

/** Also inside escaped JSON, HTML and a URL. */
const QUOTE = String.raw`(?:\\{0,7}["']|&quot;|%22|\\u0022)`;
/** What can follow a name before its `=` or `:`. */
const AFTER_NAME = [
  // env["NAME"] and tokens[0]
  String.raw`\](?= *[=:])|\[\w{1,30}\]`,
  // Markdown, and a row of dots.
  String.raw`\*\*|\x60|\.{2,40}`,
  // A remark in brackets or in words.
  String.raw` \([\w ]{1,30}\)| (?:is|was|(?:is )?set to|provided|given|used|value|for (?:user )?[\w@.'-]{1,40})(?=:)`,
  // The type in `name: str = …`
  String.raw`: (?:str|string)\b|: (?:&str|[A-Z][A-Za-z]{2,20}(?:\[[\w, |]{1,30}\])?)(?= = )`,
].join('|');
/** What can stand between a name and its value. The groups tell the kinds apart. */
const SEPARATOR = [
  // {"name": "API_KEY", "value": …} and <add key="ApiKey" value=…>
  String.raw`(?:${QUOTE})?,?\s+(?:${QUOTE})?value(?:${QUOTE})? ?[:=] *|${QUOTE},${QUOTE}value${QUOTE}:`,
  // Pretty-printed JSON and JavaScript put a long value on the next line.
  String.raw`${QUOTE}?:\n +(?=["'][^\n]{0,500}["'],?$)(?![^\n]{0,100}["']:)`,
  // A property list.
  String.raw`</key>\s{0,40}(?<plist><string>)`,
  String.raw`${QUOTE}?(?:${AFTER_NAME})? *(?:=>|[:?+]=|->|<-(?= )|[→：]|={1,3}|:(?!:)|%3[AD]) *`,
  // The columns of a table.
  String.raw` +(?:[|│]|\.{3,}) +`,
  String.raw`(?<element>(?:${QUOTE})?>(?:<!\[CDATA\[)?)`,
  String.raw`(?<comma>${QUOTE}, *)(?=b?${QUOTE})`,
  String.raw`(?<space> +(?:(?:is|was|set to|-) +)?|\()`,
].join('|');
const NAME = new RegExp(String.raw`(?<![\w-])(?<name>[\w-]+)(?=(?<separator>${SEPARATOR}))`, 'gm');

/** A string whose closing quote is missing runs to the end of the line. */
const QUOTED =
  /(?:\w{1,12}\(|[bru])?(?:(\\{1,7}["']).*?(?:(?<!\\)\1|$)|("""|'''|["'`])(?:\\.|[^\\\n])*?(?:\2|\\?$))|\[ ?\\?["'][^\]\n]*\]?|\{[^{}"':\n]{1,200}\}/my;
/** Punctuation belongs to an unquoted value, unless it ends the value or starts the next field. */
const UNQUOTED =
  /(?:\[?(?:Bearer|Basic|Token|Bot|ApiKey|Api-Key|Key|SSWS|Negotiate|NTLM) +)?(?![{[](?:\s|$)|\{\\?["'\w]{1,40} ?:)(?:[^\s"'\\,;&)}\]]|\$\{[\w:-]{1,80}\}|["'\\,;&)}\]](?![\s"'\\,;&)}\]]|$|[\w-]{1,40}[=:]))+(?:(?<=\$\{[\w:-]{1,80})\})?/iy;
const ELEMENT_TEXT = /(?<=\[).*?(?=\]\]>|$)|[^<>\n]+(?=<\/)/my;
const HEADER_LIST = /\{[^}\n]*\}?|(?:[^"'\n]|(?<==)"[^"\n]{0,500}")+/y;
const PHRASE = /(?:(?![,;]? [\w-]{1,40}[=:]| #).)+/y;
/** `Missing key: API_KEY` and `key="ApiKey" value=…` give a name as the value of `key`. */
const NAMES_A_SETTING = /^["']?[A-Z]+(?:_[A-Z]+)+\b|^["'][\w.:-]+["'],? +["']?value\b/;
/** A line of code, as a traceback quotes it. */
const READS_A_VARIABLE = /^(?:os\.(?:environ|getenv)\b|process\.env\b)/;
/** What a program prints to say that it has no secret. */
const NO_VALUE =
  /^["'[<(]?(?:true|false|null|nil|none|undefined|missing|required|expired|invalid|not?(?: \w+)?|(?:un)?set|empty|redacted|ok|done|found|loaded|(?:en|dis)abled|the|\*+|[|>][+-]?)?["'\]>).]?$/i;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function valueStartingAt(text: string, at: number, name: string, before: string): string | undefined {
  const quoted = matchAt(QUOTED, text, at);
  if (quoted) return quoted;
  if (/cookies?$/i.test(name) || /^(?:Digest|OAuth|AWS4\S*) /.test(text.slice(at, at + 20)))
    return matchAt(HEADER_LIST, text, at);
  const word = matchAt(UNQUOTED, text, at);
  // In YAML and INI files, a password with spaces needs no quotes.
  const isSetting = /pass|secret|mnemonic|phrase/i.test(name) && /(?:^|\n) *$/.test(before) && text[at - 1] === ' ';
  return word && isSetting ? matchAt(PHRASE, text, at) : word;
}

/** After a mere space, as in `invalid token abc123xyz`, the value itself has to look like a secret. */
function isSecretInProse(name: string, next: string): boolean {
  if (/^["']?[/~.]/.test(next)) return false;
  if (/^["'][^"']{6}/.test(next) && /pass|secret|api.?key/i.test(name)) return true;
  const word = /^["']?([^\s"',;]*)/.exec(next)?.[1] ?? '';
  return looksRandom(word) || (word.length >= 8 && /\d/.test(word) && /[a-z]{2}/i.test(word) && !/[=:]/.test(word));
}

/** `Failed to refresh token: connect ECONNREFUSED` goes on with the cause. A password can be a word, but a token is not. */
function isMessage(name: string, separator: string, next: string): boolean {
  if (!/^: ?$/.test(separator) || !/^(?:token|key|auth|credentials)$/i.test(name)) return false;
  const [, word = ''] =
    /^(?![Bb]earer|[Bb]asic|[Tt]oken|Negotiate)([A-Z]?[a-z]{2,11}) [A-Za-z]+(?:\s|$)/.exec(next) ?? [];
  return isWord(word) || /^E[A-Z]{4,12}: [a-z]/.test(next);
}

/** The value after a secret's name. Each check that rejects a value reads a bounded slice, which keeps the search linear. */
function secretAfter(text: string, { index, groups = {} }: RegExpExecArray, start: number): string | undefined {
  const { name = '', separator = '', element, plist, comma, space } = groups;
  const before = text.slice(Math.max(0, index - 24), index);
  const next = text.slice(start, start + 100);
  const isFlag = name.startsWith('-');
  if (next.startsWith(MASK) && !/\w/.test(next.charAt(MASK.length))) return undefined;
  // A list of names, and not a pair in a tuple or an argument list.
  if (comma && !isFlag && !/^x-/i.test(name) && !/\(b?["']$/.test(before)) return undefined;
  // A closing tag, or a file's name before a line number.
  if (before.endsWith('</') || (before.endsWith('/') && separator === ':' && /^\d+\b/.test(next))) return undefined;
  if (/^key$/i.test(name) && NAMES_A_SETTING.test(next)) return undefined;
  if (isHarmless(name, next) || READS_A_VARIABLE.test(next) || isMessage(name, separator, next)) return undefined;
  if (element ?? plist) return matchAt(ELEMENT_TEXT, text, start);
  if (!space) return valueStartingAt(text, start, name, before);
  if (isFlag ? next.startsWith('-') : !isSecretInProse(name, next)) return undefined;
  return matchAt(QUOTED, text, start) ?? matchAt(UNQUOTED, text, start);
}

export function assignedSecrets(text: string): Span[] {
  // Most arguments are one word or a path, with nothing to part a name from a value.
  if (/^[\w./@~-]*$/.test(text)) return [];
  const spans: Span[] = [];
  let done = 0;
  for (const match of text.matchAll(NAME)) {
    const { name = '', separator = '' } = match.groups ?? {};
    const nameEnd = match.index + name.length;
    if (nameEnd < done || !isSecretName(name)) continue;
    const start = nameEnd + separator.length;
    const value = secretAfter(text, match, start);
    if (!value || NO_VALUE.test(value)) continue;
    done = start + value.length;
    spans.push([start, done]);
  }
  return spans;
}
