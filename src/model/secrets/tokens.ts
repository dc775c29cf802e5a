// Secrets with no name before them, recognised by a vendor's prefix or by looking random.
import { isWord, looksRandom, UUID } from './randomness.js';
import { type Span, spansOf } from './spans.js';
import { URL_TEXT } from './urls.js';

const VENDOR_TOKEN = new RegExp(
  String.raw`(?<![\w-])(?:${[
    String.raw`(?:sk|gl[a-z]{2,4}|xox[a-z]|xapp|pypi|tvly|pplx|xai|PMAK|GOCSPX)-(?=[\w-]{0,60}[\dA-Z]|[a-z]{16})[\w-]{16,}`,
    String.raw`[sr]k_(?:live|test)_\w{10,}`,
    String.raw`(?:github_pat|lin_api|do[opr]_v1|sntry[su])_\w{20,}`,
    String.raw`(?:gh[pousr]|hf|npm|gsk|ntn|secret|whsec|shp[a-z]{2}|sbp|figd|r8)_[A-Za-z\d]{20,}`,
    String.raw`A[KS]IA[\dA-Z]{16}`,
    String.raw`(?:AIza|ya29\.|hv[sb]\.|dapi|ATATT|AGE-SECRET-KEY-)[\w-]{30,}`,
    String.raw`(?:SG\.|eyJ)[\w-]{8,}\.[\w.-]{8,}`,
  ].join('|')})`,
  'dg',
);
const AFTER_SCHEME =
  /\b(?:Bearer|Basic) +(?!auth|token\b|credentials|realm)((?=[\w.~+/=-]{1,200}[\dA-Z_=-]|[a-z]{12})[\w.~+/=-]{8,})/dg;

/** Base64 in either alphabet, and so also a path or a dotted name. */
const TOKEN = /[\w+/~.%-]{16,}={0,2}/dg;
/** Anything up to a space or a quote, less a `name=` in front: a generated password can hold any punctuation. */
const PASSWORD = /(?<![^\s"'])(?:--?[\w-]+=|[a-z_]{3,}=)?([^\s"']{16,})/dgi;
const HASH_LABEL = /(?:sha-?\d{0,3}|md5|commit|rev(?:ision)?|ref|digest|checksum)["']?[-:= ]{1,2}["']?$/i;
/** `package@commit`, `repository#commit` and `registry/image:commit`. */
const PINNED = /(?:\w[@#]|\/[\w.-]+:)$/;
const ID_LABEL = /(?:request|trace|span|correlation)[-_ ]?id["']?[:= ]{1,2}["']?$/i;

function isPathOrHost(token: string): boolean {
  if (/\.[a-z]{2,7}\.?$/.test(token) || /^(?:~|\.{1,2})\/|^\/(?:[a-z]{2,}|[A-Z][a-z]{3,})\//.test(token)) return true;
  const folders = token.split('/').slice(0, -1);
  // Base64 has slashes too, but hardly ever a whole word between two.
  return folders.some((folder) => /^\.?[A-Z]?[a-z]{4,}(?:[._-]|$)/.test(folder) && isWord(folder.replace('.', '')));
}

function isDigest(token: string, before: string): boolean {
  if (/^sha(?:1|256|384|512)-/.test(token)) return true;
  if (!/^[\da-f]+\.?$/.test(token)) return false;
  return HASH_LABEL.test(before) || (token.length === 40 && PINNED.test(before));
}

/** Logs are full of hashes and ids, which stay visible because a person needs them to search further. */
function isLogId(token: string, before: string): boolean {
  if (/[?&][\w-]+=$/.test(before)) return false;
  const isHex = /^(?:0x)?[\da-f-]+\.?$/i.test(token) || !looksRandom(token.replace(UUID, ''));
  return isHex || /^(?:req|msg|toolu|call)_/.test(token) || ID_LABEL.test(before);
}

/** URLs have rules of their own. */
const withoutUrls = (text: string): string => text.replace(URL_TEXT, (url) => ' '.repeat(url.length));

function randomTokens(text: string, isExempt: (token: string, before: string) => boolean): Span[] {
  return spansOf(
    withoutUrls(text),
    TOKEN,
    (token, start) =>
      !isPathOrHost(token) && looksRandom(token) && !isExempt(token, text.slice(Math.max(0, start - 60), start)),
  );
}

export function tokensInText(text: string): Span[] {
  return [
    ...[VENDOR_TOKEN, AFTER_SCHEME].flatMap((pattern) => spansOf(text, pattern)),
    ...randomTokens(text, (token, before) => isDigest(token, before) || isLogId(token, before)),
  ];
}

function isPassword(word: string): boolean {
  const isStructured = /^(?:[~.]{0,2}\/|@[a-z-]+\/|\$\{?[A-Z_]+\}?\/|sha\d+[:-])|^\[?[\da-f:]+(?:\]:\d+)?$/.test(word);
  const hasWord = word.match(/[a-z\d]+/gi)?.some((run) => /^[A-Z]?[a-z]{5,}$/.test(run) && isWord(run));
  return (
    /[!#$%^&*()[\]{}<>?|;]/.test(word) && !isStructured && !hasWord && !/#[\da-f]{40}$/.test(word) && looksRandom(word)
  );
}

/** Stricter than in a log: here, hexadecimal values and UUIDs are keys as often as not. `flag` is the argument before. */
export function randomValuesInArgument(argument: string, flag: string): Span[] {
  const tokens = randomTokens(argument, (token, before) => isDigest(token, before || `${flag} `));
  // In `-pVALUE`, what the server knows and may echo is the value alone.
  const attached = tokens.flatMap(([start, end]): Span[] =>
    /^-[a-z]/i.test(argument.slice(start, start + 2)) ? [[start + 2, end]] : [],
  );
  return [...tokens, ...attached, ...spansOf(withoutUrls(argument), PASSWORD, isPassword)];
}
