import type { Environment } from './host.js';
import { plain } from './text.js';

export const MASK = '•••';

/** Below this length a value such as `1`, `true` or `debug` would blank out ordinary words. */
const SHORTEST_SECRET = 6;
const SECRET_WORD = String.raw`(?:token(?!i[sz]e)|secret|passw(?:or)?d|passphrase|credential|bearer|api[-_]?key|access[-_]?key|private[-_]?key|authorization|cookie|signature)[\w-]{0,30}|(?:\b|_)(?:key|pat|pass|pwd?|auth|dsn)`;
const SECRET_FLAG = new RegExp(String.raw`^--?[\w-]*(?:${SECRET_WORD})$`, 'i');
const SECRET_NAME = new RegExp(`(?:${SECRET_WORD})(?![a-z])`, 'i');
const VALUE = String.raw`(?:"[^"\n]*"|'[^'\n]*'|[^\s"',;&]+)`;
const URL_TEXT = /\b[a-z][a-z0-9+.-]{0,20}:\/\/[^\s"'<>]+/gi;
const ASSIGNED = new RegExp(
  String.raw`((?:${SECRET_WORD})(?:\\?["'] ?)?(?:=|: ?))((?:Bearer |Basic |Token )?${VALUE})`,
  'gi',
);
const FLAGGED = new RegExp(String.raw`((?:^|\s)--?[\w-]{0,40}(?:${SECRET_WORD}) +)(?!-)(${VALUE})`, 'gi');
const SCHEMED =
  /\b(Bearer|Basic) +(?!auth|token\b|credentials|realm)(?=[\w.~+/=-]{0,200}[\dA-Z_=-]|[a-z]{12})[\w.~+/=-]{8,}/g;
/** Go's database drivers, and curl's `--user`. */
const LOGIN =
  /(\b[\w.-]{1,64}:)([^\s@/]{1,200})(?=@(?:tcp|unix)\()|((?:^|\s)(?:-u|--user) +["']?[a-z][\w.@-]*:)([^\s"']+)/gi;
/** In a command line, `NAME=value` and `--header "Name: value"` are `env` and `headers` by another road. */
const VARIABLE = new RegExp(String.raw`((?:^|[\s;&(])(?:--env=)?([A-Z][A-Z\d_]+)=)(${VALUE})`, 'g');
const HEADER = /((?:^|\s)(?:-H|--headers?)[ =]["']?[\w-]+: ?)([^"'\n]+)/g;
const WELL_KNOWN =
  /\b(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|AKIA[0-9A-Z]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g;
/** Variables that say where and who we are. Masking them would blank out every path in a trace. */
const ORDINARY_NAME =
  /^(?:_|HOME|(?:OLD)?PWD|USER|LOGNAME|HOSTNAME|SHELL|TERM\w*|COLORTERM|LANG(?:UAGE)?|LC_\w+|TZ|TMPDIR|EDITOR|XDG_\w+|NODE_ENV|VIRTUAL_ENV|(?:PYTHON|NODE_|LD_LIBRARY_|CLASS|GO|MAN)?PATH|CLAUDE_PROJECT_DIR)$/;

/** A reference such as `${TOKEN}` or `{env:TOKEN}` names a secret without holding one. */
function isReference(value: string): boolean {
  return /^["']?(?:Bearer )?(?:\$\{[\w:]+\}|\$[A-Z_]+|\{env:\w+\})["']?$/.test(value);
}

/** Hosted servers often carry the key as a path segment: long, and mixing letters with digits. */
function looksLikeKey(segment: string): boolean {
  return /^[\w=%+-]{20,}$/.test(segment) && /\d/.test(segment) && /[a-z]/i.test(segment);
}

type Hide = (value: string) => string;

function hideInUrl(url: string, hide: Hide): string {
  // A password may hold an unescaped / or #. Only a port tells `host:80/a@b` from that.
  const [, scheme = '', user, rest = ''] =
    /^([^:]*:\/\/)(?:([^/?#:]*:(?!\d+(?:[/?#]|$)).*|[^/?#]*)@)?(.*)$/s.exec(url) ?? [];
  if (!scheme) return url;
  const login =
    user === undefined ? '' : `${user.replace(/^([^:]*:)?(.*)$/s, (_, name = '', key) => name + hide(key))}@`;
  const tail = rest
    .replace(/([?&#][^=&#]*=)([^&#]+)/g, (_, key, value) => key + hide(value))
    .replace(/(?<=\/)[^/?#]+/g, (part) => (/^(?:http|ws)/.test(scheme) && looksLikeKey(part) ? hide(part) : part));
  return scheme + login + tail;
}

function hideInText(text: string, hide: Hide): string {
  return text
    .replace(URL_TEXT, (url) => hideInUrl(url, hide))
    .replace(ASSIGNED, (_, key, value) => key + hide(value))
    .replace(FLAGGED, (_, flag, value) => flag + hide(value))
    .replace(SCHEMED, (match, scheme) => `${scheme} ${hide(match.slice(scheme.length).trim())}`)
    .replace(LOGIN, (_, name, key, flag, password) => (name ?? flag) + hide(key ?? password))
    .replace(WELL_KNOWN, hide);
}

function hideInArguments(args: readonly string[], hide: Hide): string[] {
  return args.map((arg, index) => {
    const flag = args[index - 1] ?? '';
    // mcp-proxy takes `--headers NAME VALUE`.
    const secret =
      SECRET_FLAG.test(flag) || (/^(?:-H|--headers)$/.test(args[index - 2] ?? '') && /^[\w-]+$/.test(flag));
    if (secret && !arg.startsWith('--')) return hide(arg);
    const carried = /^(?:-e|--env|-H|--header|-u|--user)$/.test(flag);
    const named = carried ? /^([a-z][\w.@-]*(?:=|: ?))(.+)$/is : /^([\w-]+=)(.+)$/s;
    const [, name = '', value] = named.exec(arg) ?? [];
    const whole =
      carried || SECRET_FLAG.test(name.slice(0, -1)) || (/^[A-Z][A-Z\d_]+=$/.test(name) && !/\s/.test(value ?? ''));
    if (value && whole && !ORDINARY_NAME.test(name.slice(0, -1))) return name + hide(value);
    return hideInText(arg, hide)
      .replace(VARIABLE, (match, front, variable, given) =>
        ORDINARY_NAME.test(variable) ? match : front + hide(given),
      )
      .replace(HEADER, (_, front, given) => front + hide(given));
  });
}

const blank: Hide = (value) => (isReference(value) ? value : MASK);

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !ORDINARY_NAME.test(name);
}

/** The credentials in arguments or a URL, so that they are also caught when a server echoes them bare. */
export function secretsInArguments(args: readonly string[]): string[] {
  const found: string[] = [];
  hideInArguments(args, (value) => {
    if (!isReference(value) && !value.includes(MASK)) found.push(value.replace(/^["']|["']$/g, ''));
    return MASK;
  });
  return found;
}

/** A variable may hold a whole JSON object of headers. */
function quotedValues(text: string): string[] {
  return text.startsWith('{') ? [...text.matchAll(/:\s*"([^"]+)"/g)].flatMap(([, value]) => value ?? []) : [];
}

/** The values of an `env` or `headers` table, but for the few that only say where and who we are. */
export function secretsInTable(table: Environment): string[] {
  return Object.entries(table).flatMap(([name, value]) =>
    value === undefined || ORDINARY_NAME.test(name) || isReference(value)
      ? []
      : [value, ...secretsInArguments([value]), ...quotedValues(value)],
  );
}

export type Masker = {
  /** Outside text without control sequences or secrets. */
  readonly text: (text: string) => string;
  /** For a tool's name, where `production` in `deploy_production` is a word and not a leak. */
  readonly name: (name: string) => string;
  readonly args: (args: readonly string[]) => string[];
};

/** Masks the given values wherever they appear, and anything else that has the shape of a credential. */
export function createMasker(secrets: Iterable<string>): Masker {
  const forms = [...secrets].flatMap((secret) => [
    secret,
    secret.replace(/^(?:Bearer|Basic|Token) +/i, ''),
    JSON.stringify(secret).slice(1, -1),
    new URLSearchParams({ '': secret }).toString().slice(1),
    // Stderr is masked a line at a time, so a key of several lines must be known by each.
    ...secret.split(/\r?\n/),
  ]);
  const known = [...new Set(forms.map(plain))]
    .filter((form) => form.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  const hideKnown = (text: string): string => known.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  const unwordly = known.filter((secret) => !/^[a-z_-]{1,15}$/i.test(secret));
  return {
    name: (name) => unwordly.reduce((rest, secret) => rest.replaceAll(secret, MASK), plain(name)),
    text: (text) => hideInText(hideKnown(plain(text)), blank),
    args: (args) => hideInArguments(args.map(plain).map(hideKnown), blank),
  };
}
