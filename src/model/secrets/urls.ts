import { looksRandom } from './randomness.js';
import { shifted, type Span, spansOf } from './spans.js';

export const URL_TEXT = /\b[a-z][a-z\d+.-]{0,20}:\/\/[^\s"'<>]+/dgi;
/** The path of an address that is written without its scheme. */
const BARE_PATH = /(?<![\w./-])[a-z\d.-]{1,100}\.[a-z]{2,7}(\/[\w/.~-]+)/dg;
const COMMIT = /^[\da-f]{40}(?:\.|$)/;
const BEFORE_COMMIT = /(?:[@#]|\/(?:commits?|tree|blob|archive)\/)$/;

/** Where the `user:password@` ends, or -1. A password may hold an unescaped `/`, `?`, `#` or `@`. */
function loginEnd(scheme: string, rest: string): number {
  const at = rest.lastIndexOf('@');
  const authority = /^[^/?#]*/.exec(rest)?.[0] ?? '';
  if (at < authority.length) return at;
  const inAuthority = authority.lastIndexOf('@');
  if (!authority.includes(':') || authority.startsWith('[')) return inAuthority;
  // `host:80/a@b` and `user:123/abc@host` have one shape, so the scheme and the rest have to decide.
  const hasHost = /^[^:]+:\d{1,5}$/.test(authority) || inAuthority >= 0;
  const host = authority.slice(inAuthority + 1);
  const isWeb = /http|ws|ssh/i.test(scheme) && /^localhost\b|\./.test(host);
  const isLater = rest[at - 1] === '/' || /[?&][\w-]{1,40}=/.test(rest.slice(0, at));
  return hasHost && (isWeb || isLater) ? inAuthority : at;
}

/** Hosted servers often carry the key in the path. */
function randomSegments(path: string): Span[] {
  const isCommit = (part: string, from: number): boolean =>
    COMMIT.test(part) && BEFORE_COMMIT.test(path.slice(Math.max(0, from - 10), from));
  return spansOf(path, /[/?#&;=@,]([^/?#&;=@,]+)/dg, (part, from) => looksRandom(part) && !isCommit(part, from));
}

/** The password, every query value, and whatever looks random after the host. */
function secretsInUrl(url: string): Span[] {
  const start = url.indexOf('://') + 3;
  const scheme = url.slice(0, start - 3);
  if (scheme === 'file') return [];
  const rest = url.slice(start);
  const at = loginEnd(scheme, rest);
  const login = rest.slice(0, Math.max(at, 0));
  const user = login.split(':', 1)[0] ?? '';
  const spans: Span[] = [];
  if (user.length < login.length) spans.push([user.length + 1, at]);
  // A name with no password is a token, unless it is an account for SSH.
  if (looksRandom(user) || (user === login && !scheme.endsWith('ssh'))) spans.push([0, user.length]);

  const tail = rest.slice(at + 1);
  const later = [...spansOf(tail, /[?&#][^=?&#]*=([^&#]+)/dg), ...randomSegments(tail)];
  return shifted([...spans, ...shifted(later, at + 1)], start);
}

export function urlSecrets(text: string): Span[] {
  const within = (pattern: RegExp, find: (part: string) => Span[]): Span[] =>
    spansOf(text, pattern).flatMap(([start, end]) => shifted(find(text.slice(start, end)), start));
  return [...within(URL_TEXT, secretsInUrl), ...within(BARE_PATH, randomSegments)];
}
