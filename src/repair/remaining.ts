// What a fresh look still finds after a repair.
import type { Rule } from '../model/rules.js';
import type { Finding } from '../model/snapshot.js';
import type { RepairPlan } from './plan.js';
import type { RepairInput } from './input.js';

/** The faults in a server's entries that `fix` is there to mend. While one is left, the server is not repaired. */
const ENTRY_FAULTS: readonly Rule[] = [
  'ignored-location',
  'supervisor-bypassed',
  'naive-restart-loop',
  'command-not-found',
];

/** The findings that the plan set out to mend, and the errors that came with it. */
export function remainingFindings({ input, options, items, orphans }: RepairPlan, fresh: RepairInput): Finding[] {
  const done = items.filter((item) => item.kind === 'done');
  const asked = (rule: Rule): boolean =>
    rule === 'scope-conflict' ? options.keep !== undefined : rule === 'unsupervised' && options.wrap === true;
  const known = new Set(input.servers.map(({ id }) => id));
  const isNew = ({ rule, server }: Finding): boolean =>
    !input.snapshot.findings.some((old) => old.rule === rule && old.server === server);
  return fresh.snapshot.findings.filter((finding) => {
    const { rule, severity, server, serverId, cause } = finding;
    if (serverId === null) return false;
    const ended = orphans.some((orphan) => orphan.serverId === serverId);
    if (rule === 'orphan' || (ended && cause === 'port-or-lock')) return ended;
    // A server's id names the first client that runs it, which a repair can change.
    const steps = done.filter((step) => (known.has(serverId) ? step.serverId === serverId : step.server === server));
    if (steps.some(({ fixes: mends }) => mends.includes(rule))) return true;
    const isFault = (severity !== 'info' && ENTRY_FAULTS.includes(rule)) || (severity === 'error' && isNew(finding));
    return steps.length > 0 && (isFault || asked(rule));
  });
}
