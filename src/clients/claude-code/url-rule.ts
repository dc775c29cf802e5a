// How Claude Code matches a URL against a `serverUrl` rule. test/real/claude-policy.test.ts checks each form.
import { matchesGlob } from '../../model/glob.js';

/** Stands in for `*` while the rule is parsed as a URL. */
const STAR = 'zzwildcardzz';
const PARTS = /^([^:/?#]+):\/\/([^/?#]*)([^#]*)/;

type UrlRule = {
  readonly scheme: string;
  readonly host: string;
  /** Empty for the scheme's default port. */
  readonly port: string;
  /** With the query. Undefined when the rule stops at the host, and so covers every path. */
  readonly path?: string;
};

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

const hostOf = (url: URL): string => url.hostname.replace(/\.$/, '');

function parseRule(pattern: string): UrlRule | undefined {
  const [, scheme, authority = '', rest = ''] = PARTS.exec(pattern) ?? [];
  if (scheme === undefined) return undefined;
  const anyPort = authority.endsWith(':*');
  const address = `${scheme === '*' ? 'https' : scheme}://${anyPort ? authority.slice(0, -2) : authority}${rest}`;
  const url = parseUrl(address.replaceAll('*', STAR));
  if (!url) return undefined;
  const host = hostOf(url).replaceAll(STAR, '*');
  return {
    scheme: scheme === '*' ? '*' : url.protocol,
    host,
    port: anyPort || (host.includes('*') && url.port === '') ? '*' : url.port,
    path: rest === '' ? undefined : (url.pathname + url.search).replaceAll(STAR, '*'),
  };
}

function fitsUrl(pattern: string, address: string, fitsPath: (path: string, url: URL) => boolean): boolean {
  if (pattern === '*') return true;
  const [rule, url] = [parseRule(pattern), parseUrl(address)];
  if (!rule || !url) return false;
  return (
    matchesGlob(rule.scheme, url.protocol) &&
    matchesGlob(rule.host, hostOf(url)) &&
    matchesGlob(rule.port, url.port) &&
    (rule.path === undefined || matchesGlob(rule.path, url.pathname + url.search) || fitsPath(rule.path, url))
  );
}

export function allowsUrl(pattern: string, address: string): boolean {
  return fitsUrl(pattern, address, () => false);
}

function withoutTrailingSlashes(path: string): string {
  let end = path.length;
  while (path[end - 1] === '/') end -= 1;
  return path.slice(0, end);
}

/** A deny rule reaches further than an allow rule: an added query or a trailing slash does not get round it. */
export function deniesUrl(pattern: string, address: string): boolean {
  return fitsUrl(pattern, address, (path, { pathname }) => {
    if (path.includes('?')) return false;
    const bare = withoutTrailingSlashes(pathname);
    return (
      matchesGlob(path, pathname) ||
      (path.includes('*') ? matchesGlob(path, bare) : withoutTrailingSlashes(path) === bare)
    );
  });
}
