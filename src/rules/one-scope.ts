// Step 2: is it registered in two scopes, and does the wrong one win?
import type { Entry } from '../clients/adapter.js';
import { entryKey } from '../clients/survey.js';
import { commandLine } from '../model/text.js';
import type { Facts, ServerRule } from './facts.js';
import { clock, where } from './phrases.js';

const STRENGTH: Readonly<Record<string, number>> = { mcptether: 2, 'shell-loop': 1 };

function named(entry: Entry, facts: Facts): string {
  return `${entry.scope} entry (${where(entry, facts)})`;
}

export const supervisorBypassed: ServerRule = ({ registered, supervisors, absences }, facts) => {
  const strength = (entry: Entry): number => STRENGTH[supervisors.get(entry) ?? ''] ?? 0;
  for (const { winner, entries } of registered.standings) {
    if (winner?.launch?.transport !== 'stdio') continue;
    const hidden = entries.find((entry) => entry.state === 'shadowed' && strength(entry) > strength(winner));
    if (!hidden) continue;
    const starts = strength(winner) > 0 ? 'starts the server in a shell loop' : 'starts the server directly';
    const under = supervisors.get(hidden) === 'mcptether' ? 'wrapped in mcptether' : 'under a restart script';
    const lost = absences.find(({ kind }) => kind === 'lost');
    const outcome = lost
      ? `the crash${lost.at ? ` at ${clock(lost.at)}` : ''} was final`
      : 'nothing restarts it after a crash';
    return [
      {
        rule: 'supervisor-bypassed',
        file: winner.file,
        line: winner.line,
        message: `The ${named(winner, facts)} ${starts} and ${hidden.merged ? 'overwrites' : 'hides'} the ${named(hidden, facts)}, which is ${under}, so ${outcome}.`,
        fix: `Make the winning entry the supervised one: mcptether fix ${commandLine([registered.name])}`,
      },
    ];
  }
  return [];
};

export const scopeConflict: ServerRule = ({ registered }, facts) => {
  for (const { winner, entries, adapter } of registered.standings) {
    // VS Code also reads other clients' files. What one of those runs is its own, and no conflict.
    const isAnothers = (entry: Entry): boolean =>
      entry !== winner &&
      facts.servers.some(
        (other) =>
          other.registered.name === registered.name &&
          other.registered.adapter !== adapter &&
          other.registered.entries.some((one) => entryKey(one) === entryKey(entry) && one.state !== 'shadowed'),
      );
    const rivals = entries.filter(
      (entry) => entry.state !== 'disabled' && entry.state !== 'invalid' && !isAnothers(entry),
    );
    if (rivals.length < 2) continue;
    const rest = rivals
      .filter((entry) => entry !== winner)
      .map((entry) => `the ${named(entry, facts)} is ${entry.state}`);
    return [
      {
        rule: 'scope-conflict',
        file: (winner ?? rivals[0])?.file,
        line: (winner ?? rivals[0])?.line,
        message: `Registered ${rivals.length} times: ${[winner ? `the ${named(winner, facts)} wins` : 'none wins', ...rest].join('; ')}.`,
        fix: `If that is not deliberate, keep one: mcptether fix ${commandLine([registered.name])} --keep SCOPE`,
      },
    ];
  }
  return [];
};
