// Step 2: is it registered in two scopes, and does the wrong one win?
import type { ConfigEntry } from '../model/config-entry.js';
import { commandLine } from '../model/text.js';
import type { Observations } from '../model/observations.js';
import type { ServerRule } from './rule.js';
import { clock, where } from './phrases.js';

const STRENGTH: Readonly<Record<string, number>> = { mcptether: 2, 'shell-loop': 1 };

function named(entry: ConfigEntry, observations: Observations): string {
  return `${entry.scope} entry (${where(entry, observations)})`;
}

export const supervisorBypassed: ServerRule = ({ registered, supervisors, missingInstances }, observations) => {
  const strength = (entry: ConfigEntry): number => STRENGTH[supervisors.get(entry) ?? ''] ?? 0;
  for (const { winner, entries } of registered.configs) {
    if (winner?.launch?.transport !== 'stdio') continue;
    const hidden = entries.find((entry) => entry.state === 'shadowed' && strength(entry) > strength(winner));
    if (!hidden) continue;
    const starts = strength(winner) > 0 ? 'starts the server in a shell loop' : 'starts the server directly';
    const under = supervisors.get(hidden) === 'mcptether' ? 'wrapped in mcptether' : 'under a restart script';
    const lost = missingInstances.find(({ kind }) => kind === 'lost');
    const outcome = lost
      ? `the crash${lost.at ? ` at ${clock(lost.at)}` : ''} was final`
      : 'nothing restarts it after a crash';
    return [
      {
        rule: 'supervisor-bypassed',
        file: winner.file,
        line: winner.line,
        message: `The ${named(winner, observations)} ${starts} and ${hidden.merged ? 'overwrites' : 'hides'} the ${named(hidden, observations)}, which is ${under}, so ${outcome}.`,
        fix: `Make the winning entry the supervised one: mcptether fix ${commandLine([registered.name])}`,
      },
    ];
  }
  return [];
};

export const scopeConflict: ServerRule = ({ registered }, observations) => {
  const { entryKey } = observations;
  for (const { winner, entries, adapter } of registered.configs) {
    // VS Code also reads other clients' files. What one of those runs is its own, and no conflict.
    const isAnothers = (entry: ConfigEntry): boolean =>
      entry !== winner &&
      observations.servers.some(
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
      .map((entry) => `the ${named(entry, observations)} is ${entry.state}`);
    return [
      {
        rule: 'scope-conflict',
        file: (winner ?? rivals[0])?.file,
        line: (winner ?? rivals[0])?.line,
        message: `Registered ${rivals.length} times: ${[winner ? `the ${named(winner, observations)} wins` : 'none wins', ...rest].join('; ')}.`,
        fix: `If that is not deliberate, keep one: mcptether fix ${commandLine([registered.name])} --keep SCOPE`,
      },
    ];
  }
  return [];
};
