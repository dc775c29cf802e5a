// The names, steps and default severities of the rules. The rules themselves are in src/rules.
import { withFallback } from './with-fallback.js';

export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** The five steps of the diagnosis, as in docs/reference/rules.md. */
export type Step = 1 | 2 | 3 | 4 | 5;

export const STEPS = [
  { step: 1, label: 'registered' },
  { step: 2, label: 'one scope' },
  { step: 3, label: 'whitelist' },
  { step: 4, label: 'supervised' },
  { step: 5, label: 'transport' },
] as const;

type RuleDefinition = {
  readonly step: Step;
  readonly severity: Severity;
  /** An error under `--production`. */
  readonly production?: true;
};

const DEFINITIONS = {
  'config-unreadable': { step: 1, severity: 'error' },
  'entry-invalid': { step: 1, severity: 'error' },
  'not-registered': { step: 1, severity: 'error' },
  'command-not-found': { step: 1, severity: 'error' },
  'ignored-location': { step: 1, severity: 'warning' },
  'variable-unset': { step: 1, severity: 'warning' },
  'entry-suspect': { step: 1, severity: 'warning' },
  unapproved: { step: 1, severity: 'info' },
  'supervisor-bypassed': { step: 2, severity: 'error' },
  'scope-conflict': { step: 2, severity: 'info', production: true },
  'tool-not-whitelisted': { step: 3, severity: 'error' },
  'not-audited': { step: 3, severity: 'error' },
  'no-tools': { step: 3, severity: 'error' },
  'server-refused': { step: 3, severity: 'error' },
  'stale-tool-list': { step: 3, severity: 'warning' },
  'tool-invalid': { step: 3, severity: 'warning' },
  'tools-lost': { step: 3, severity: 'warning' },
  'tool-limit': { step: 3, severity: 'warning' },
  'whitelist-stale': { step: 3, severity: 'warning' },
  'misses-first-turn': { step: 3, severity: 'info' },
  'tool-hidden': { step: 3, severity: 'info' },
  disconnected: { step: 4, severity: 'error' },
  'ended-by-probe': { step: 4, severity: 'error' },
  'crash-loop': { step: 4, severity: 'error' },
  unresponsive: { step: 4, severity: 'error' },
  'naive-restart-loop': { step: 4, severity: 'warning', production: true },
  'reload-failed': { step: 4, severity: 'warning' },
  'wrapper-unseen': { step: 4, severity: 'warning' },
  orphan: { step: 4, severity: 'warning' },
  unsupervised: { step: 4, severity: 'info', production: true },
  'hard-exit': { step: 4, severity: 'info', production: true },
  'calls-failing': { step: 5, severity: 'error' },
  'probe-failed': { step: 5, severity: 'error' },
  'drill-failed': { step: 5, severity: 'error' },
  'transport-error': { step: 5, severity: 'warning' },
  'stdout-noise': { step: 5, severity: 'warning' },
  'unhandled-disconnect': { step: 5, severity: 'info', production: true },
} as const satisfies Record<string, RuleDefinition>;

/** About a file that `--from` names, and not about what is in it. No setting applies to these. */
const SNAPSHOT_RULES = {
  'snapshot-out-of-date': { step: 5, severity: 'error' },
  'snapshot-unreadable': { step: 5, severity: 'error' },
} as const satisfies Record<string, RuleDefinition>;

export type Rule = keyof typeof DEFINITIONS | keyof typeof SNAPSHOT_RULES;
/** A rule of a later release, in a saved snapshot, is shown under the last step. */
export const RULES = withFallback<Rule, RuleDefinition>({ ...DEFINITIONS, ...SNAPSHOT_RULES }, () => ({
  step: 5,
  severity: 'warning',
}));
/** The rules that a monitor runs. */
export const RULE_NAMES = Object.keys(DEFINITIONS).filter((name): name is Rule => name in DEFINITIONS);

/** The user's overrides: another severity for a rule, or `off`. */
export type RuleSettings = Partial<Record<Rule, Severity | 'off'>>;

/** Sorts the worst first. */
export function bySeverity(a: { readonly severity: Severity }, b: { readonly severity: Severity }): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}
