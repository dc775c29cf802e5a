// Step 5 under `check --drill`: how did the server end when its transport was broken on purpose?
import { obstacleAdvice } from './phrases.js';
import type { ServerRule } from './rule.js';

const REMEDIES: Readonly<Record<string, string>> = {
  crashed:
    'Have it exit with code 0 when its client has gone; docs/reference/drill.md has the code for Python and Node.',
  orphan: 'Have it stop its timers, threads and children, and exit, when its input ends and on SIGTERM.',
};

export const failedDrill: ServerRule = ({ drill, registered }) => {
  if (drill?.kind !== 'drilled') return [];
  const { file, line } = registered.main.winner ?? {};
  return drill.trials
    .filter(({ outcome }) => outcome !== 'clean')
    .map(({ trial, outcome, detail }) => ({
      rule: 'drill-failed',
      file,
      line,
      message: `The ${trial} trial ended as ${outcome}: ${detail.replace(/\.$/, '')}.`,
      fix: REMEDIES[outcome] ?? 'Check that it can start again straight after it has ended.',
    }));
};

/** A drill that was asked for and did not run is no pass. */
export const notDrilled: ServerRule = ({ drill }) =>
  drill?.kind === 'refused'
    ? [
        {
          rule: 'not-audited',
          message: `It could not be drilled: ${drill.reason.replace(/\.$/, '')}.`,
          fix: obstacleAdvice(drill.reason),
        },
      ]
    : [];
