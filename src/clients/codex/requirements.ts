// An administrator's `requirements.toml` admits a server by its name together with its command or URL.
import { withinTime } from '../../files/parser-limits.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import { isRecord, valueAt } from '../../model/record.js';

const REGEX_TIMEOUT_MS = 100;

/** `unknown`: the rule has a regular expression that we cannot evaluate. */
type Admission = 'admitted' | 'refused' | 'unknown';

const admissionOf = (fits: boolean): Admission => (fits ? 'admitted' : 'refused');

/** Codex's engine never backtracks. JavaScript's does, so it gets a time limit. */
function matchRegex(expression: string, text: string): Admission {
  // POSIX classes and these anchors are valid in JavaScript too, with another meaning.
  if (/\[:\^?[a-z]+:\]|\\[Az]/.test(expression)) return 'unknown';
  try {
    const regex = new RegExp(`^(?:${expression})$`);
    return withinTime(REGEX_TIMEOUT_MS, () => admissionOf(regex.test(text)))?.result ?? 'unknown';
  } catch {
    return 'unknown';
  }
}

function matchValue(matcher: unknown, text: string): Admission {
  if (!isRecord(matcher)) return admissionOf(matcher === text);
  const { match, value, expression } = matcher;
  if (match === 'regex' && typeof expression === 'string') return matchRegex(expression, text);
  if (match === 'prefix' && typeof value === 'string') return admissionOf(text.startsWith(value));
  return match === 'exact' ? admissionOf(value === text) : 'unknown';
}

/** `admitted` is the file's `mcp_servers` table. Without one, every server is admitted. */
export function admission({ name, launch }: ConfigEntry, admitted: unknown): Admission {
  if (!isRecord(admitted)) return 'admitted';
  const identity = valueAt(admitted, name, 'identity');
  if (!launch) return identity === undefined ? 'refused' : 'unknown';
  if (launch.transport !== 'stdio') return matchValue(valueAt(identity, 'url'), launch.url);
  const command = valueAt(identity, 'command');
  // A plain string says nothing of the arguments. A table has a matcher for each one.
  if (!isRecord(command)) return admissionOf(command === launch.command);
  const matchers = Array.isArray(command.args) ? command.args : [];
  if (command.executable !== launch.command || matchers.length !== launch.args.length) return 'refused';
  for (const [at, arg] of launch.args.entries()) {
    const verdict = matchValue(matchers[at], arg);
    if (verdict !== 'admitted') return verdict;
  }
  return 'admitted';
}
