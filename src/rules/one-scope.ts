// Step 2: is it registered in two scopes, and does the wrong one win?
import type { ConfigEntry } from '../model/config-entry.js';
import type { Observations } from '../model/observations.js';
import { shortPath } from '../model/paths.js';
import { timeOfDay } from '../model/time.js';
import { isWrappedCopy } from '../model/wrapped-copy.js';
import type { ServerRule } from './rule.js';
import { fileLocation, fixCommand } from './phrases.js';
import { wrapAdvice } from './supervised.js';

/** How well an entry survives a crash. One that starts the server directly ranks 0. */
const SUPERVISION_RANK: Readonly<Record<string, number>> = { mcptether: 2, 'shell-loop': 1 };

function describeEntry(entry: ConfigEntry, observations: Observations): string {
  return `${entry.scope} entry (${fileLocation(entry, observations)})`;
}

export const supervisorBypassed: ServerRule = (subject, observations) => {
  const { registered, supervisors, missingInstances } = subject;
  const rank = (entry: ConfigEntry): number => SUPERVISION_RANK[supervisors.get(entry) ?? ''] ?? 0;
  for (const { winner, entries } of registered.configs) {
    if (winner?.launch?.transport !== 'stdio') continue;
    const hidden = entries.find((entry) => entry.state === 'shadowed' && rank(entry) > rank(winner));
    if (!hidden) continue;
    const starts = rank(winner) > 0 ? 'starts the server in a shell loop' : 'starts the server directly';
    const under = supervisors.get(hidden) === 'mcptether' ? 'wrapped in mcptether' : 'under a restart script';
    const lost = missingInstances.find(({ kind }) => kind === 'lost');
    const outcome = lost
      ? `the crash${lost.at ? ` at ${timeOfDay(lost.at)}` : ''} was final`
      : 'nothing restarts it after a crash';
    return [
      {
        rule: 'supervisor-bypassed',
        // That the app's entry wins is not confirmed.
        severity: winner.fromApp ? 'warning' : undefined,
        file: winner.file,
        line: winner.line,
        message: `The ${describeEntry(winner, observations)} ${starts} and ${hidden.merged ? 'overwrites' : 'hides'} the ${describeEntry(hidden, observations)}, which is ${under}, so ${outcome}.`,
        fix:
          winner.scope === 'code' || winner.fromApp
            ? `Wrap it: ${wrapAdvice(subject)}`
            : `Make the winning entry the supervised one: ${fixCommand(subject)}`,
      },
    ];
  }
  return [];
};

export const scopeConflict: ServerRule = (subject, observations) => {
  const { registered } = subject;
  for (const { winner, entries, adapter } of registered.configs) {
    // VS Code also reads other clients' files. An entry that such a client itself runs is no conflict for VS Code.
    const belongsToAnotherClient = (entry: ConfigEntry): boolean =>
      entry !== winner &&
      observations.servers.some(
        (other) =>
          other.registered.name === registered.name &&
          other.registered.adapter !== adapter &&
          other.registered.entries.some((one) => one.key === entry.key && one.state !== 'shadowed'),
      );
    const isCopied = (entry: ConfigEntry): boolean =>
      winner !== undefined && subject.supervisors.get(winner) === 'mcptether' && isWrappedCopy(winner, entry);
    const competing = entries.filter(
      (entry) =>
        entry.state !== 'disabled' && entry.state !== 'invalid' && !belongsToAnotherClient(entry) && !isCopied(entry),
    );
    if (competing.length < 2) continue;
    const kept = ['local', 'project', 'user'].find((scope) => scope === winner?.scope);
    const rest = competing
      .filter((entry) => entry !== winner)
      .map((entry) => `the ${describeEntry(entry, observations)} is ${entry.state}`);
    return [
      {
        rule: 'scope-conflict',
        file: (winner ?? competing[0])?.file,
        line: (winner ?? competing[0])?.line,
        message: `Registered ${competing.length} times: ${[winner ? `the ${describeEntry(winner, observations)} wins` : 'none wins', ...rest].join('; ')}.`,
        fix:
          winner?.scope === 'code' || winner?.fromApp
            ? `If that is not deliberate, take it out of ${shortPath(winner.file, observations.home)}, or give it another name there.`
            : `If that is not deliberate, keep one: ${fixCommand(subject, '--keep', kept ?? 'SCOPE')}`,
      },
    ];
  }
  return [];
};
