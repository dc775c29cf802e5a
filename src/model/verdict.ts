// Sums up a server for the screen and for `check`: a mark for each step, one sentence, and an order.
import { bySeverity, RULES, SEVERITIES, type Severity, STEPS, type Step } from './rules.js';
import type { Connection, Finding, Instance, Server, Snapshot } from './snapshot.js';
import { connectionState } from './caveats.js';
import { count } from './text.js';
import { withFallback } from './with-fallback.js';

/** `none`: there is nothing to judge, as with step 3 for a server that has no whitelist. */
export type Mark = 'pass' | Severity | 'unknown' | 'none';
type StepMark = { readonly step: Step; readonly label: string; readonly mark: Mark };

export const GLYPHS: Readonly<Record<Mark, string>> = {
  pass: '✔',
  error: '✖',
  warning: '▲',
  info: '•',
  unknown: '?',
  none: '–',
};

export function connectionMark({ state, mends }: Connection): Mark {
  if (state === 'broken') return mends ? 'warning' : 'error';
  return state === 'ok' ? 'pass' : 'unknown';
}

export function connectionWord({ state, mends }: Connection): string {
  return state === 'broken' && mends ? 'broken for now' : state;
}

/** Step 5 is about the agents' own connections. Only with no agent does a probe stand in for them. */
function transportWorks(server: Server): boolean {
  const connection = connectionState(server);
  if (connection) return connection === 'ok';
  if (!['up', 'idle', 'reachable'].includes(server.state)) return false;
  return server.probe.state === 'ok' || (server.probe.state === 'running' && server.tools !== null);
}

/** The supervisors of the instances that agents use. An orphan serves nobody, and has a finding of its own. */
function supervisorsInUse({ instances }: Server): Instance['supervisor'][] {
  return instances.filter(({ state }) => state !== 'orphan').map(({ supervisor }) => supervisor);
}

/** The mark of a step that has no finding. That alone is no pass: a pass needs evidence. */
function markWithoutFindings(server: Server, step: Step): Mark {
  const registered = server.registrations.some(({ state }) => state === 'active');
  switch (step) {
    case 1:
      return registered ? 'pass' : 'unknown';
    case 2:
      return server.registrations.length > 0 ? 'pass' : 'unknown';
    case 3:
      if (!server.tools) return 'unknown';
      return server.tools.whitelist === undefined ? 'none' : 'pass';
    case 4:
      if (server.state !== 'up') return 'unknown';
      if (supervisorsInUse(server).includes('none')) return 'info';
      return supervisorsInUse(server).length > 0 ? 'pass' : 'unknown';
    case 5:
      return transportWorks(server) ? 'pass' : 'unknown';
  }
}

/** The five steps for one server. In a stale snapshot none passes. */
export function stepMarks(server: Server, { findings, stale }: Pick<Snapshot, 'findings' | 'stale'>): StepMark[] {
  const own = findings.filter(({ serverId }) => serverId === server.id).sort(bySeverity);
  return STEPS.map(({ step, label }) => {
    const found = own.find(({ rule }) => RULES[rule].step === step)?.severity;
    const mark = found ?? (stale ? 'unknown' : markWithoutFindings(server, step));
    return { step, label: mark === 'none' ? `${label} none` : label, mark };
  });
}

/** No process runs for it, and a call would start one. */
export function isAsleep({ state, instances }: Server): boolean {
  return state === 'up' && instances.length > 0 && instances.every(({ asleep }) => asleep);
}

function describeState(server: Server): string {
  const { state, instances, registrations } = server;
  if (isAsleep(server)) return 'Asleep under mcptether until its next call';
  switch (state) {
    case 'up': {
      const supervisors = supervisorsInUse(server);
      if (supervisors.length === 0) return 'Running';
      if (supervisors.every((supervisor) => supervisor === 'mcptether')) return 'Running under mcptether';
      return supervisors.includes('none') ? 'Running with no supervisor' : 'Running';
    }
    case 'starting':
      return 'Starting';
    case 'restarting':
      return 'Restarting';
    case 'unresponsive':
      return 'Running but not answering';
    case 'gone':
      return 'An agent had it and lost it';
    case 'failed':
      return 'An agent could not start it';
    case 'orphan':
      return instances.some(({ agentPid }) => agentPid !== null)
        ? 'Still running, but its agent has abandoned it'
        : 'Still running after its agent ended';
    case 'idle':
      // A session reads its servers once, so one that was added since is not in it.
      return registrations.some(({ agents }) => agents.length > 0)
        ? 'The running agent has not started it, and may need a restart to see it'
        : 'No agent has started it';
    case 'off':
      if (registrations.some((entry) => entry.state === 'unapproved')) return 'Not approved, so not started';
      return registrations.some((entry) => entry.state === 'disabled') ? 'Turned off' : 'No entry is active';
    case 'reachable':
      return 'Reachable';
    case 'unreachable':
      return 'Not reachable';
    case 'unknown':
      return 'Whether it is running is not known';
    default:
      // From a later release.
      return `Its state is ${String(state)}`;
  }
}

const OFFERED_BY = withFallback({ live: 'it offers', copy: 'a probe lists', remote: 'it offers' }, () => 'it offers');

/** With one of these states, the list is one that was remembered. */
const OFFERED_BEFORE: Partial<Record<Server['probe']['state'], string>> = {
  failed: 'the latest check failed, but earlier it offered',
  skipped: 'earlier it offered',
};

function describeTools({ tools, probe }: Server): string {
  if (probe.state === 'needs-login') return 'it needs a login before it lists its tools';
  if (!tools) {
    if (probe.state === 'running') return 'its tools are being listed';
    return probe.state === 'failed' ? 'its tools could not be listed' : 'its tools have not been listed';
  }
  const hidden = tools.hidden.length > 0 ? `, with ${tools.hidden.length} kept from the model` : '';
  const stale = OFFERED_BEFORE[probe.state];
  return `${stale ?? OFFERED_BY[tools.source]} ${count(tools.offered.length, 'tool')}${hidden}`;
}

/** One sentence for a server with no error or warning. */
export function verdict(server: Server, findings: readonly Finding[]): string {
  const infos = findings.filter(({ serverId, severity }) => serverId === server.id && severity === 'info').length;
  const summary = server.state === 'off' ? describeState(server) : `${describeState(server)}; ${describeTools(server)}`;
  return infos > 0 ? `${summary} (${infos} info).` : `${summary}.`;
}

const BAD_STATES: readonly Server['state'][] = [
  'gone',
  'failed',
  'unresponsive',
  'unreachable',
  'restarting',
  'orphan',
];

/** Puts `db2` before `db10`. */
function sortKey(name: string): string {
  return name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, '0'));
}

/** Errors, then warnings, then bad states that raised no finding, then unverified connections, then the rest by name, with those that are off last. */
export function worstFirst({ servers, findings }: Pick<Snapshot, 'servers' | 'findings'>): Server[] {
  const worst = new Map<string | null, number>();
  for (const { serverId, severity } of findings) {
    if (severity === 'info') continue;
    worst.set(serverId, Math.min(SEVERITIES.indexOf(severity), worst.get(serverId) ?? Infinity));
  }
  const rankOfState = (server: Server): number => {
    const connection = connectionState(server);
    if (BAD_STATES.includes(server.state) || connection === 'broken') return 0;
    if (connection === 'unverified') return 1;
    return server.state === 'off' ? 3 : 2;
  };
  const ranks = new Map(servers.map((server) => [server, (worst.get(server.id) ?? 2) * 4 + rankOfState(server)]));
  const rank = (server: Server): number => ranks.get(server) ?? 0;
  // Not `localeCompare`: its first call loads a collator, which would delay the first frame.
  const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);
  const keys = new Map(servers.map((server) => [server, sortKey(server.name)]));
  const key = (server: Server): string => keys.get(server) ?? '';
  return servers.toSorted((a, b) => rank(a) - rank(b) || compare(key(a), key(b)) || compare(a.id, b.id));
}
