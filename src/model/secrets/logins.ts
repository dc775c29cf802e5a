// Passwords that are recognised by their position, in the syntax of a database driver or a command.
import { type Span, spansOf } from './spans.js';

const WORD = String.raw`("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"']{1,200})`;
/** A program, and the short flag that takes its password. */
const PASSWORD_FLAGS = [
  ['mysql|mysqldump|mariadb', '-p'],
  ['sshpass', '-p ?'],
  ['mongosh|mongo|docker login', '-p '],
  ['redis-cli|valkey-cli', '-a '],
  ['sqlcmd', '-P '],
  ['ldap(?:search|add|modify)', '-w '],
];

/** Each pattern has a text that all its matches contain. Looking for that first saves compiling most of them. */
const LOGINS: readonly (readonly [string, RegExp])[] = [
  // `user:password@host` with no scheme, as Go's drivers take it. `npm:package@1.2` and `image:tag@sha256:…` are not.
  [
    '@',
    /(?<![^\s"'=])(?!mailto:|npm:|jsr:|github:)[\w.-]{1,64}:(?!\/\/)(\S{1,200}?)@(?:(?:tcp|unix)\(|(?!sha\d)[a-z][\w-]{0,60}(?:\.[a-z]|:\d)|localhost|\d+\.\d+\.\d+\.\d)/dg,
  ],
  // Oracle's `user/password@//host` and `user/password@host:port`.
  ['@', /(?<![^\s"'=:])\w{1,64}\/([^\s/@]{1,200})@(?:\/\/|(?!sha\d)[\w.-]{1,100}:\d)/dg],
  ['-', /(?:^|\s)(?:-u *|--(?:(?:proxy-)?user|login)(?: +|=))["']?[a-z][\w.@-]*:([^\s"']+)/dgi],
  // Python's `auth=('user', 'password')` and `HTTPBasicAuth('user', 'password')`.
  ['(', /auth(?: ?= ?)?\(["'][^"'\n]{1,100}["'], ?("[^"\n]{1,200}"|'[^'\n]{1,200}')/dgi],
  // A URL in JSON that escapes its slashes.
  ['\\/', /:\\\/\\\/[\w.%-]{0,64}:([^\s"']{1,200})@/dg],
  ['--password-stdin', new RegExp(String.raw`\becho (?:-n )?${WORD} ?\|[^|;&\n]{1,200}--password-stdin`, 'dg')],
  ["'", /\bIDENTIFIED BY ('[^'\n]{1,200}')/dgi],
  ...PASSWORD_FLAGS.map(([program = '', flag = '']): [string, RegExp] => [
    ` ${flag.slice(0, 2)}`,
    new RegExp(String.raw`\b(?:${program})(?: [^\s|;&]{1,100}){0,12}? ${flag}${WORD}`, 'dg'),
  ]),
];

export function loginSecrets(text: string): Span[] {
  return LOGINS.flatMap(([part, pattern]) => (text.includes(part) ? spansOf(text, pattern) : []));
}
