// Sums up a server for the screen and for `check`: a mark for each step, one sentence, and an order.
import { bySeverity, RULES, SEVERITIES, type Severity, STEPS, type Step } from './rules.js';
import type { Finding, Server, Snapshot } from './snapshot.js';
import { count } from './text.js';

export type Mark = 'pass' | Severity | 'unknown';
type StepMark = { readonly step: Step; readonly label: string; readonly mark: Mark };

export const GLYPHS: Readonly<Record<Mark, string>> = { pass: '✔', error: '✖', warning: '▲', info: '•', unknown: '?' };

/** The mark of a step that has no finding. That alone is no pass: a pass needs evidence. */
function markWithoutFindings(server: Server, step: Step): Mark {
  const registered = server.registrations.some(({ state }) => state === 'active');
  switch (step) {
    case 1:
      return registered ? 'pass' : 'unknown';
    case 2:
      return server.registrations.length > 0 ? 'pass' : 'unknown';
    case 3:
      return server.tools ? 'pass' : 'unknown';
    case 4:
      if (server.state !== 'up') return 'unknown';
      if (server.instances.some(({ supervisor }) => supervisor === 'none')) return 'info';
      return server.instances.length > 0 ? 'pass' : 'unknown';
    case 5:
      // A probe that succeeds says nothing about an agent's instance that is dead or hung.
      if (!['up', 'idle', 'reachable'].includes(server.state)) return 'unknown';
      if (server.probe.state === 'running') return server.tools || server.state === 'up' ? 'pass' : 'unknown';
      return server.probe.state === 'ok' || (server.state === 'up' && server.probe.state !== 'failed')
        ? 'pass'
        : 'unknown';
  }
}

/** The five steps for one server. `findings` may hold those of other servers too. */
export function stepMarks(server: Server, findings: readonly Finding[]): StepMark[] {
  const own = findings.filter(({ serverId }) => serverId === server.id).sort(bySeverity);
  return STEPS.map(({ step, label }) => ({
    step,
    label,
    mark: own.find(({ rule }) => RULES[rule].step === step)?.severity ?? markWithoutFindings(server, step),
  }));
}

function describeState({ state, instances, registrations }: Server): string {
  switch (state) {
    case 'up':
      if (instances.length === 0) return 'Running';
      if (instances.every(({ supervisor }) => supervisor === 'mcptether')) return 'Running under mcptether';
      return instances.some(({ supervisor }) => supervisor === 'none') ? 'Running with no supervisor' : 'Running';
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
  }
}

const OFFERED_BY = { live: 'it offers', copy: 'a probe lists', remote: 'it offers' } as const;

function describeTools({ tools, probe }: Server): string {
  if (probe.state === 'needs-login') return 'it needs a login before it lists its tools';
  if (!tools) {
    if (probe.state === 'running') return 'its tools are being listed';
    return probe.state === 'failed' ? 'its tools could not be listed' : 'its tools have not been listed';
  }
  const hidden = tools.hidden.length > 0 ? `, with ${tools.hidden.length} kept from the model` : '';
  const stale = probe.state === 'failed' ? 'the latest check failed, but earlier it offered' : undefined;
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

/** Errors, then warnings, then bad states that raised no finding, then the rest by name, with those that are off last. */
export function worstFirst({ servers, findings }: Pick<Snapshot, 'servers' | 'findings'>): Server[] {
  const worst = new Map<string | null, number>();
  for (const { serverId, severity } of findings) {
    if (severity === 'info') continue;
    worst.set(serverId, Math.min(SEVERITIES.indexOf(severity), worst.get(serverId) ?? Infinity));
  }
  const rank = ({ id, state }: Server): number =>
    (worst.get(id) ?? 2) * 3 + (BAD_STATES.includes(state) ? 0 : state === 'off' ? 2 : 1);
  // Not `localeCompare`: its first call loads a collator, which would delay the first frame.
  const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return servers.toSorted(
    (a, b) => rank(a) - rank(b) || compare(a.name.toLowerCase(), b.name.toLowerCase()) || compare(a.id, b.id),
  );
}
