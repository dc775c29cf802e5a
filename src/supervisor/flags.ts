// `wrap` reads its own flags, since loading the argument parser would cost every wrapped server time and memory.
import type { RemoteSource } from '../model/launch.js';
import { nearestName } from '../model/nearest-name.js';
import { readRemoteFlags, REMOTE_FLAGS, type RemoteFlag } from './remote-flags.js';
import type { SessionLimits } from './session/ports.js';

export type WrapOptions = SessionLimits & {
  readonly name: string;
  /** Empty for a remote server. */
  readonly command: readonly string[];
  readonly remote?: RemoteSource;
  /** In bytes. */
  readonly maxRss?: number;
  /** Files and folders whose changes reload the server. */
  readonly watch?: readonly string[];
};

const SECOND = 1000;
const MEBIBYTE = 1024 * 1024;
/** Just under what V8 can hold in a string. */
const MAX_STRING_BYTES = 500 * MEBIBYTE;

type Quantity = { readonly label: string; readonly expected: string; readonly units: Readonly<Record<string, number>> };

const TIME: Quantity = {
  label: 'TIME',
  expected: 'a time such as 30, 500ms or 2m',
  units: { '': SECOND, ms: 1, s: SECOND, m: 60 * SECOND, h: 3600 * SECOND },
};
const SIZE: Quantity = {
  label: 'SIZE',
  expected: 'a size such as 512M, 2G or 64KiB',
  units: Object.fromEntries([
    ['', MEBIBYTE],
    ['b', 1],
    ...['k', 'm', 'g'].flatMap((unit, power) => ['', 'b', 'ib'].map((end) => [unit + end, 1024 ** (power + 1)])),
  ]),
};

type WrapFlag = {
  readonly key: {
    [Key in keyof WrapOptions]-?: WrapOptions[Key] extends number | undefined ? Key : never;
  }[keyof WrapOptions];
  readonly quantity: Quantity;
  readonly min: number;
  readonly help: string;
};

export const FLAGS: Readonly<Record<string, WrapFlag>> = {
  '--hang-timeout': {
    key: 'hangTimeout',
    quantity: TIME,
    min: 0,
    help: 'restart a server that stops answering for this long (30s; 0: never)',
  },
  '--call-timeout': {
    key: 'callTimeout',
    quantity: TIME,
    min: 0,
    help: 'fail and cancel a tool call that takes longer (default: no limit)',
  },
  '--start-timeout': {
    key: 'startTimeout',
    quantity: TIME,
    min: 0,
    help: 'how long a restarted server gets for its handshake (60s; 0: no limit)',
  },
  '--restart-wait': {
    key: 'restartWait',
    quantity: TIME,
    min: 0,
    help: 'how long a request waits for a restart (30s)',
  },
  '--max-backoff': {
    key: 'maxBackoff',
    quantity: TIME,
    min: 0,
    help: 'the longest pause between restarts (30s; with --url, 5s)',
  },
  '--max-rss': { key: 'maxRss', quantity: SIZE, min: MEBIBYTE, help: 'restart between calls above this much memory' },
  '--max-message': {
    key: 'maxMessage',
    quantity: SIZE,
    min: 1024,
    help: 'the largest message passed on (64M; replies to Claude Code: 16M)',
  },
  '--idle-timeout': {
    key: 'idleTimeout',
    quantity: TIME,
    min: 0,
    help: 'stop a server that has had no call for this long, until the next',
  },
};

/** The flags that take no value. */
const SWITCHES: ReadonlyMap<string, { readonly key: 'fastStart' | 'lazy'; readonly help: string }> = new Map([
  ['--fast-start', { key: 'fastStart', help: "give the client last session's tools while the server starts" }],
  ['--lazy', { key: 'lazy', help: 'the same, and start the server only at the first call' }],
]);

const DEFAULTS = {
  hangTimeout: 30 * SECOND,
  callTimeout: 0,
  startTimeout: 60 * SECOND,
  restartWait: 30 * SECOND,
  maxBackoff: 30 * SECOND,
};

/** Trying a remote server again costs one request, so its return is noticed sooner. */
const REMOTE_DEFAULTS = { maxBackoff: 5 * SECOND, answersWhenDown: true };

export function usage(): string {
  const rows = [
    ['--name NAME', "the server's name in the client's config (required)"],
    ...Object.entries(FLAGS).map(([flag, { quantity, help }]) => [`${flag} ${quantity.label}`, help]),
    ...[...SWITCHES].map(([flag, { help }]) => [flag, help]),
    ['--watch PATH', 'reload between calls when this file or folder changes (repeatable)'],
    ...Object.entries(REMOTE_FLAGS).map(([flag, { label, help }]) => [`${flag} ${label}`, help]),
    ['-h, --help', 'show this help'],
  ];
  return `Usage: mcptether wrap --name NAME [options] -- COMMAND [ARG...]
       mcptether wrap --name NAME [options] --url URL

Runs a stdio MCP server for a client, and restarts it when it crashes or hangs
without the client losing its session. Put it in the client's config in place
of the server's own command. With --url it stands in for a remote server, and
carries the session through that server's restarts and outages.

Options:
${rows.map(([flag = '', help]) => `  ${flag.padEnd(28)}${help}`).join('\n')}

TIME is in seconds, or ends in ms, s, m or h. SIZE is in MiB, or ends in B, K, M or G.

Examples:
  mcptether wrap --name memory -- npx -y @modelcontextprotocol/server-memory
  mcptether wrap --name hub --max-rss 1G --call-timeout 5m -- python -m hub
  mcptether wrap --name browser --lazy --idle-timeout 15m -- npx -y @playwright/mcp
  mcptether wrap --name hub --watch src -- node src/server.js
  mcptether wrap --name docs --url https://example.com/mcp --header-env Authorization=DOCS_AUTH
  claude mcp add hub -- mcptether wrap --name hub -- python -m hub
`;
}

type ParsedWrapFlags =
  | { readonly kind: 'run'; readonly settings: WrapOptions }
  | { readonly kind: 'help' }
  | { readonly kind: 'invalid'; readonly message: string };

function unknownFlag(flag: string): string {
  const known = [
    '--name',
    '--help',
    '--watch',
    ...Object.keys(FLAGS),
    ...SWITCHES.keys(),
    ...Object.keys(REMOTE_FLAGS),
  ];
  const word = flag.replace(/^-+/, '');
  const nearest = nearestName(flag, known);
  const similar = nearest ? [nearest] : known.filter((name) => word.length > 2 && name.includes(word));
  const advice = similar.length > 0 ? `Did you mean ${similar.join(' or ')}?` : "The server's own options go after --.";
  return `unknown option ${flag}. ${advice}`;
}

function amountOf(text: string, { units }: Quantity): number | undefined {
  const [, digits, unit = ''] = /^(\d+\.?\d*|\.\d+) ?([a-z]*)$/.exec(text.toLowerCase()) ?? [];
  const scale = Object.hasOwn(units, unit) ? units[unit] : undefined;
  return digits === undefined || scale === undefined ? undefined : Math.ceil(Number(digits) * scale);
}

export function parseFlags(args: readonly string[]): ParsedWrapFlags {
  const invalid = (message: string): ParsedWrapFlags => ({ kind: 'invalid', message });
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const words = args.slice(0, end);
  const command = args.slice(end + 1);
  const amounts: Partial<Record<WrapFlag['key'], number>> = {};
  const remoteFlags: RemoteFlag[] = [];
  const switches: { fastStart?: boolean; lazy?: boolean } = {};
  const watch: string[] = [];
  let name = '';
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === '--help' || word === '-h') return { kind: 'help' };
    if (!word.startsWith('-'))
      return invalid(`put -- before the server's command: wrap --name ${name || 'NAME'} -- ${word} …`);
    const [, flag = word, attached] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    const toggle = SWITCHES.get(flag);
    if (toggle) {
      if (attached !== undefined) return invalid(`${flag} takes no value.`);
      switches[toggle.key] = true;
      continue;
    }
    const known = FLAGS[flag];
    if (!known && flag !== '--name' && flag !== '--watch' && !(flag in REMOTE_FLAGS)) return invalid(unknownFlag(flag));
    const value = attached ?? words.shift();
    if (value === undefined || (attached === undefined && value.startsWith('--')))
      return invalid(`${flag} needs a value.`);
    if (!known) {
      if (flag === '--watch' && value === '') return invalid('--watch needs a file or a folder.');
      if (flag === '--name') name = value;
      else if (flag === '--watch') watch.push(value);
      else remoteFlags.push({ flag, value });
      continue;
    }
    const amount = amountOf(value, known.quantity);
    if (amount === undefined) return invalid(`${flag} takes ${known.quantity.expected}, not "${value}".`);
    if (amount < known.min) return invalid(`${flag} must be at least ${known.min === MEBIBYTE ? '1M' : '1K'}.`);
    if (known.key === 'maxMessage' && amount > MAX_STRING_BYTES) return invalid(`${flag} must be at most 500M.`);
    amounts[known.key] = amount;
  }
  if (name.trim() === '') return invalid("--name is missing. Give the server's name in the client's config.");
  const given = { ...amounts, ...switches, ...(watch.length > 0 && { watch }), name, command };
  if (remoteFlags.length > 0) {
    const remote = readRemoteFlags(remoteFlags);
    if (typeof remote === 'string') return invalid(remote);
    if (command.length > 0) return invalid('give either --url or a command after --, not both.');
    const local = amounts.maxRss ? '--max-rss' : watch.length > 0 && '--watch';
    if (local) return invalid(`${local} is for a server that runs here, and does not go with --url.`);
    return { kind: 'run', settings: { ...DEFAULTS, ...REMOTE_DEFAULTS, ...given, remote } };
  }
  if (!command[0]) return invalid(`the server's command is missing: wrap --name ${name} -- COMMAND [ARG...]`);
  return { kind: 'run', settings: { ...DEFAULTS, ...given } };
}
