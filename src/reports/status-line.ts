// A snapshot as the one line of `status`.
import type { Rule } from '../model/rules.js';
import type { Finding, Server } from '../model/snapshot.js';
import { caveatOf, connectionState, type Diagnosed } from '../model/caveats.js';
import { oneLine } from '../model/text.js';
import { isAsleep } from '../model/verdict.js';

const MAX_NAME_LENGTH = 24;
const RULE_LABELS: Partial<Record<Rule, string>> = {
  disconnected: 'gone',
  'probe-failed': 'failing',
  'crash-loop': 'crashing',
  'config-unreadable': 'unreadable',
  'not-registered': 'missing',
  'tool-not-whitelisted': 'stripped',
  'supervisor-bypassed': 'bypassed',
  'snapshot-out-of-date': 'out of date',
  'snapshot-unreadable': 'unreadable',
};
const STYLES = {
  error: ['✖', 'red'],
  warning: ['▲', 'yellow'],
  unknown: ['?', 'yellow'],
  pass: ['✔', 'green'],
} as const;

/** In a word, why a server is not counted among those that work, although it has no error. */
function whyUncounted(server: Server): string | undefined {
  const connection = connectionState(server);
  if (/^(?:gone|failed|restarting)$/.test(server.state)) return server.state;
  return connection === 'ok' ? undefined : connection;
}

/** In a word, why a server keeps the tick from the line. `status` lists no tools, so a working connection is enough. */
function whyNoTick(server: Server): string | undefined {
  return whyUncounted(server) ?? (connectionState(server) === 'ok' ? undefined : caveatOf(server));
}

export function statusLine(
  { servers, findings, stale, staleServerIds }: Diagnosed,
  tmux: boolean,
  maxNameLength = MAX_NAME_LENGTH,
): string {
  const problems = findings.filter(({ severity }) => severity !== 'info');
  const broken = new Set(problems.flatMap(({ severity, serverId }) => (severity === 'error' ? serverId : [])));
  const enabled = servers.filter(({ state, id }) => state !== 'off' || broken.has(id));
  const known = stale ? [] : enabled.filter(({ id }) => !staleServerIds?.has(id));
  const healthy = known.filter((server) => !broken.has(server.id) && !whyUncounted(server));
  // Among the most severe findings, show a lost connection before whatever caused it.
  const worst: Finding | undefined =
    problems.find(({ rule, severity }) => rule === 'disconnected' && severity === problems[0]?.severity) ?? problems[0];
  const doubtful = enabled.filter(whyNoTick);
  const unverified = doubtful.find(whyUncounted) ?? doubtful[0];
  const subjects = new Set(worst ? problems.map(({ server, file }) => server ?? file) : doubtful.map(({ id }) => id));

  const [glyph, colour] =
    STYLES[worst ? (worst.severity === 'error' ? 'error' : 'warning') : unverified ? 'unknown' : 'pass'];
  const name = oneLine(
    worst ? (worst.server ?? worst.file?.split('/').pop() ?? '') : (unverified?.name ?? ''),
    maxNameLength,
  );
  const word = worst ? (RULE_LABELS[worst.rule] ?? worst.rule) : unverified && whyNoTick(unverified);
  const text = [enabled.length > 0 || worst ? glyph : '', name, word, subjects.size > 1 ? `+${subjects.size - 1}` : '']
    .filter(Boolean)
    .join(' ');
  // In a status line tmux obeys `#[…]` and runs `#(…)`, and a server's name is outside text.
  const shown = tmux && text ? `#[fg=${colour}]${text.replaceAll('#', '_')}#[default]` : text;
  const asleep = healthy.filter(isAsleep).length;
  return `mcp ${healthy.length}/${enabled.length} ${shown}${asleep > 0 && !word ? ` ${asleep} asleep` : ''}`.trimEnd();
}
