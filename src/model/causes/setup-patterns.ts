// Faults of the machine or of the entry, as a server reports them on stderr.
import { lineEndingsRemedy } from './command.js';
import { type CausePattern, firstCapture } from './patterns.js';

const VARIABLE = String.raw`[A-Z][A-Z\d]*(?:_[A-Z\d]+)+`;
const UNSET_VARIABLE = [
  String.raw`\b(${VARIABLE})\b['"\x60]?:? (?:env\w* )?(?:var\w* )?(?:is |was )?(?:required|not set|not defined$|missing|unset|empty|must be (?:set|provided)|unbound variable|parameter (?:null or )?not set)`,
  String.raw`(?:[Mm]issing|[Pp]lease (?:set|provide)|[Mm]ust set)\b[\w :]{0,40}?['"\x60]?\b(${VARIABLE})\b`,
].map((source) => new RegExp(`^(?!ReferenceError|NameError).*?${source}`, 'm'));

function variableRemedy(report: string): string {
  const name = firstCapture(report, ...UNSET_VARIABLE, /^KeyError: '(\w+)'/);
  return `Set ${name} in the entry's env. Some clients pass on few of your shell's variables.`;
}

const pathIn = (report: string, fallback: string): string =>
  firstCapture(report, /^.*?['"]([^'"\s][^'"\n]*)['"]$/m) ?? fallback;

/** Tried before the general patterns, which would take these for a missing module or command. */
export const RUNTIME_PATTERNS: readonly CausePattern[] = [
  {
    cause: 'missing-command',
    summary: 'script has CRLF line endings',
    pattern: /(?:\\r|\^M)['’]?: (?:No such file|(?:command )?not found|bad interpreter)/,
    remedy: () => lineEndingsRemedy(),
  },
  {
    cause: 'wrong-runtime',
    summary: 'native module built for another Node',
    pattern: /NODE_MODULE_VERSION \d+|compiled against a different Node|Module did not self-register/,
    evidence: (report) => {
      const [built, needed] = report.match(/NODE_MODULE_VERSION \d+/g)?.slice(-2) ?? [];
      const module = firstCapture(report, /([^\s'/]+\.node)'/);
      return module && needed && `${module} was built for ${built}, and this Node needs ${needed}`;
    },
    remedy: () =>
      'Run npm rebuild with the Node that the entry starts, or give the entry the path of the Node that installed it.',
  },
  {
    cause: 'wrong-runtime',
    summary: 'binary built for another system',
    pattern:
      /invalid ELF header|wrong ELF class|Exec format error|\bENOEXEC\b|incompatible architecture|GLIBC(?:XX)?_[\d.]+' not found|Bad CPU type/i,
    remedy: () => 'Install it again on this machine, so that you get a build for its system and processor.',
  },
  {
    cause: 'wrong-runtime',
    summary: 'TypeScript given to a Node that cannot run it',
    pattern: /Unknown file extension "\.[cm]?tsx?"/,
    remedy: () => 'Build the server and start its .js file, or start it with tsx or with Node 22.18 or later.',
  },
  {
    cause: 'wrong-runtime',
    summary: 'runtime too old',
    pattern:
      /\bERR_REQUIRE_ESM\b|ERR_UNKNOWN_BUILTIN_MODULE|Cannot find module 'node:|node: bad option|requires (?:a different )?(?:Node(?:\.js)?|Python):? (?:version )?[>=v ]*\d/i,
    remedy: () => 'Give the entry the full path of a runtime of the version that the server needs.',
  },
  {
    cause: 'missing-module',
    summary: 'missing system library',
    pattern: /cannot open shared object file/,
    remedy: (report) =>
      `Install the system package that has ${firstCapture(report, /([^\s:]+): cannot open shared/) ?? 'that library'}.`,
  },
];

/** Tried after the general patterns, since their words are common. */
export const SETUP_PATTERNS: readonly CausePattern[] = [
  ...[...UNSET_VARIABLE, new RegExp(`^KeyError: '${VARIABLE}'$`)].map(
    (pattern): CausePattern => ({
      cause: 'missing-variable',
      summary: 'variable not set',
      pattern,
      remedy: variableRemedy,
    }),
  ),
  {
    cause: 'crashed',
    summary: 'disk full',
    pattern: /No space left on device|Disk quota exceeded|database or disk is full/i,
    remedy: () => 'Free some space on the disk that it writes to.',
  },
  {
    cause: 'crashed',
    summary: 'too many open files',
    pattern: /\bEMFILE\b|Too many open files/i,
    remedy: () => 'Look for files or sockets that it never closes, or raise the limit (ulimit -n).',
  },
  {
    cause: 'crashed',
    summary: 'permission denied',
    pattern: /\bE(?:ACCES|ROFS)\b|^PermissionError: (?!\[Errno 1\])|Read-only file system/,
    remedy: (report) =>
      `Let your user use ${pathIn(report, 'what it names')}, or point the server elsewhere. Some clients start servers in /, so give absolute paths.`,
  },
  {
    cause: 'not-permitted',
    summary: 'operation not permitted',
    pattern: /\bEPERM\b|Operation not permitted/i,
    remedy: (report) =>
      `The system refused it ${pathIn(report, 'an operation')}. Look for a sandbox around the server, a locked file or, on macOS, Privacy & Security in System Settings.`,
  },
  {
    cause: 'crashed',
    summary: 'missing file',
    pattern: /ENOENT: no such file|^FileNotFoundError: /,
    remedy: (report) =>
      `${pathIn(report, 'A file that it needs')} is not there. Create or install it, or give its absolute path: the client's folder and PATH may differ from your shell's.`,
  },
  {
    cause: 'crashed',
    summary: 'arguments refused',
    pattern:
      /\b(?:unknown|unrecognized|no such) (?:option|argument|flag)s?\b|arguments are required|required option .* not specified/i,
    remedy: () => 'Correct "args" in the entry. Each word is an item of its own.',
  },
];
