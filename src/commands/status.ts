import type { Rule } from '../model/rules.js';
import type { Finding, Server, Snapshot } from '../model/snapshot.js';
import { oneLine } from '../model/text.js';
import { Monitor } from '../monitor/monitor.js';
import { defineCommand, type ValuesOf } from './command.js';
import { probe, production, readOnly, SELECTION, whitelist } from './flags.js';
import { optionsOf } from './monitor-options.js';
import { print } from './output.js';

const FLAGS = { ...SELECTION, whitelist, production, tmux: { usage: '--tmux', help: "colour it in tmux's syntax" } };

const LONGEST_NAME = 24;
const WORDS: Partial<Record<Rule, string>> = {
  disconnected: 'gone',
  'probe-failed': 'failing',
  'crash-loop': 'crashing',
  'config-unreadable': 'unreadable',
  'not-registered': 'missing',
  'tool-not-whitelisted': 'stripped',
  'supervisor-bypassed': 'bypassed',
};
const STYLES = {
  error: ['✖', 'red'],
  warning: ['▲', 'yellow'],
  unknown: ['?', 'yellow'],
  pass: ['✔', 'green'],
} as const;

/** With no agent, a remote server that we may not contact is merely idle. */
function isUnknown({ state, registrations }: Server): boolean {
  return state === 'unknown' && registrations.some(({ agents }) => agents.length > 0);
}

function statusLine({ servers, findings }: Snapshot, tmux: boolean): string {
  const troubles = findings.filter(({ severity }) => severity !== 'info');
  const broken = new Set(troubles.flatMap(({ severity, serverId }) => (severity === 'error' ? serverId : [])));
  const wanted = servers.filter(({ state, id }) => state !== 'off' || broken.has(id));
  const fine = wanted.filter(
    (server) => !broken.has(server.id) && !isUnknown(server) && !/^(?:gone|failed|restarting)$/.test(server.state),
  );
  // What has happened matters more, at a glance, than why.
  const worst: Finding | undefined =
    troubles.find(({ rule, severity }) => rule === 'disconnected' && severity === troubles[0]?.severity) ?? troubles[0];
  const doubtful = wanted.find((server) => !fine.includes(server));
  const subjects = new Set(troubles.map(({ server, file }) => server ?? file));

  const [glyph, colour] =
    STYLES[worst ? (worst.severity === 'error' ? 'error' : 'warning') : doubtful ? 'unknown' : 'pass'];
  const name = oneLine(
    worst ? (worst.server ?? worst.file?.split('/').pop() ?? '') : (doubtful?.name ?? ''),
    LONGEST_NAME,
  );
  const word = worst ? (WORDS[worst.rule] ?? worst.rule) : (doubtful?.state ?? '');
  const text = [wanted.length > 0 || worst ? glyph : '', name, word, subjects.size > 1 ? `+${subjects.size - 1}` : '']
    .filter(Boolean)
    .join(' ');
  // In a status line tmux obeys `#[…]` and runs `#(…)`, and a server's name is outside text.
  const shown = tmux && text ? `#[fg=${colour}]${text.replaceAll('#', '_')}#[default]` : text;
  return `mcp ${fine.length}/${wanted.length} ${shown}`.trimEnd();
}

async function status(flags: ValuesOf<typeof FLAGS>): Promise<number> {
  const monitor = new Monitor(optionsOf(flags, { followAgents: true, probing: 'never', useCachedProbes: true }));
  try {
    await monitor.look({ skipGracePeriod: true });
    print([statusLine(monitor.snapshot(), flags.tmux === true)]);
    return 0;
  } finally {
    await monitor.close();
  }
}

export const command = defineCommand({
  flags: FLAGS,
  alwaysObeys: [probe, readOnly],
  examples: [["tmux set -g status-right '#(mcptether status --tmux)'", 'in the tmux bar']],
  run: status,
});
