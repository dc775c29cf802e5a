// Checking a repair's result: which findings are still there, or new, once the files are read again.
import type { Rule } from '../model/rules.js';
import type { Finding } from '../model/snapshot.js';
import type { RepairPlan } from './plan.js';
import type { RepairInput } from './input.js';

/** The config faults that `fix` exists to repair. While one remains, the server does not count as repaired. */
const ENTRY_FAULTS: readonly Rule[] = [
  'ignored-location',
  'supervisor-bypassed',
  'naive-restart-loop',
  'command-not-found',
];

/** The findings that the plan was meant to fix and did not, and any new errors of the servers that it changed. */
export function remainingFindings({ input, options, items, orphans }: RepairPlan, fresh: RepairInput): Finding[] {
  const repairs = items.filter((item) => item.kind === 'repair');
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
    const steps = repairs.filter((step) => (known.has(serverId) ? step.serverId === serverId : step.server === server));
    if (steps.some(({ fixes: mends }) => mends.includes(rule))) return true;
    const isFault = (severity !== 'info' && ENTRY_FAULTS.includes(rule)) || (severity === 'error' && isNew(finding));
    return steps.length > 0 && (isFault || asked(rule));
  });
}
