// Step 1: is the server registered where the client really reads, with a command that can start?
import type { ConfigEntry } from '../model/config-entry.js';
import { CLIENT_TITLES } from '../model/client.js';
import { CONNECTORS_NOT_READ } from '../model/connectors.js';
import { isWholeLine } from '../model/launch.js';
import { shortPath } from '../model/paths.js';
import { commandLine } from '../model/text.js';
import type { ClientEntries, Observations, ServerObservations } from '../model/observations.js';
import { timeOfDay } from '../model/time.js';
import type { DraftFinding, ServerRule, SetupRule } from './rule.js';
import { sentence, fileLocation, fixCommand } from './phrases.js';

export const fileIssues: SetupRule = (observations) =>
  observations.issues.map((issue) => ({
    ...issue,
    message: `${fileLocation(issue, observations)}${issue.line ? '' : ':'} ${issue.message}`,
  }));

export const missingServers: SetupRule = (observations) => {
  // An entry that has just been removed is reported by `entryRemoved`.
  const present = (name: string): boolean =>
    observations.servers.some(
      ({ registered, removedEntry }) => registered.name === name && (removedEntry || registered.main.winner),
    );
  return [...new Map(observations.required.map((one) => [one.name, one])).values()]
    .filter(({ name }) => !present(name))
    .map(({ name, by }) => {
      const subject = observations.servers.find(({ registered }) => registered.name === name);
      const [entry] = subject?.registered.entries ?? [];
      const state = entry
        ? `its entry in ${fileLocation(entry, observations)} is ${entry.state}`
        : 'no client has an entry for it';
      const pending = entry?.state === 'unapproved';
      return {
        rule: 'not-registered',
        name,
        subject,
        message: `${by} asks for "${name}", but ${state}.`,
        fix: pending
          ? 'Approve it in the client, or pass --trust-project.'
          : `Register it where the client reads, or correct the name.${entry ? '' : ` ${CONNECTORS_NOT_READ}`}`,
      };
    });
};

export const entryRemoved: ServerRule = ({ removedEntry, server }, observations) =>
  removedEntry
    ? [
        {
          rule: 'not-registered',
          file: removedEntry.file,
          message: `Its entry disappeared from ${fileLocation(removedEntry, observations)} at ${timeOfDay(removedEntry.at)}${server.instances.length > 0 ? ', so the next session will not have it' : ''}.`,
          fix: 'Put the entry back. If it was removed on purpose, this clears by itself.',
        },
      ]
    : [];

/** Mistakes in the entry that runs, in one that is merged into it, or in one that is skipped because of them. */
export const entryIssues: ServerRule = ({ registered }, observations) => {
  // Go through every client, since one may skip an entry that another runs.
  const drafts = registered.configs
    .flatMap(({ entries }) => entries)
    .flatMap((entry) =>
      entry.issues
        .filter(
          ({ rule }) =>
            entry.state === 'active' || entry.state === 'invalid' || (entry.merged && rule !== 'variable-unset'),
        )
        .map((issue) => ({
          ...issue,
          file: entry.file,
          line: entry.line,
          message: `${fileLocation(entry, observations)} ${issue.message}`,
        })),
    );
  return [...new Map(drafts.map((draft) => [draft.message, draft])).values()];
};

function ignoredEntryFinding(
  entry: ConfigEntry,
  subject: ServerObservations,
  observations: Observations,
): DraftFinding {
  const client = CLIENT_TITLES[subject.registered.adapter.id];
  const repair = commandLine(['mcptether', 'fix', ...(subject.fixFlags ?? [])]);
  const { belongs } = entry;
  const place =
    belongs &&
    `under ${belongs.path.slice(0, -1).join(' > ')} in ${shortPath(belongs.file, observations.home, observations.project)}`;
  return {
    rule: 'ignored-location',
    file: entry.file,
    line: entry.line,
    message: `${fileLocation(entry, observations)} does nothing: ${entry.reason ?? `${client} does not read servers here`}.`,
    fix: place
      ? `It belongs ${place}${entry.locked ? '' : `; ${repair} moves it`}.`
      : 'Move it to a file that the client reads.',
  };
}

export const ignoredLocation: ServerRule = (subject, observations) =>
  subject.registered.entries
    .filter(({ state }) => state === 'ignored')
    .map((entry) => ignoredEntryFinding(entry, subject, observations));

export const unapproved: ServerRule = ({ registered }, observations) =>
  registered.entries
    .filter(({ state }) => state === 'unapproved')
    .map((entry) => ({
      rule: 'unapproved',
      file: entry.file,
      line: entry.line,
      message: `${fileLocation(entry, observations)} is waiting: ${entry.reason ?? 'not approved yet'}. mcptether does not start it.`,
      fix: 'Approve it in the client, or pass --trust-project if you trust this folder.',
    }));

/** Whether we only guess the server's PATH, so that a command missing from it is a warning and not an error. */
export function usesGuessedPath({ adapter, winner }: ClientEntries): boolean {
  return adapter.pathIsGuessed === true && winner?.launch?.transport === 'stdio' && !winner.launch.env.PATH;
}

export const commandNotFound: ServerRule = (subject, observations) => {
  const { missingCommand, missingWrapper, registered } = subject;
  const { winner, adapter } = registered.main;
  const missing = missingCommand?.word ?? missingWrapper;
  if (missing === undefined || !winner) return [];
  const word = registered.masker.text(missing);
  const title = CLIENT_TITLES[adapter.id];
  const at = { rule: 'command-not-found', file: winner.file, line: winner.line, cause: 'missing-command' } as const;
  const place = winner.given === 'command' ? '' : `${fileLocation(winner, observations)} `;
  const finding = (problem: string, fix: string): DraftFinding[] => [
    { ...at, message: place + sentence(problem), fix },
  ];
  const reinstall = `Install mcptether, or run ${fixCommand(subject)} to point the entry at this installation.`;
  if (!missingCommand) {
    const outcome = subject.isRemote ? 'the entry depends on one on the PATH' : 'the server may start unprotected';
    return finding(`its wrapper, ${word}, is not there, so ${outcome}`, reinstall).map((draft) => ({
      ...draft,
      severity: observations.production ? undefined : 'warning',
    }));
  }
  if (missingCommand.wrapper) return finding(`its wrapper, ${word}, is not there`, reinstall);
  if (word !== word.trim())
    return finding(`the command "${word}" has spaces round it`, `Remove them: write "${word.trim()}".`);
  if (isWholeLine(word)) {
    return finding(
      `"command" holds a whole command line, and no program is called "${word}"`,
      'Keep only the program in "command", and put the rest in "args".',
    );
  }
  if (word.startsWith('~')) return finding(`${title} does not expand the ~ in ${word}`, 'Write the full path.');
  if (word.includes('/'))
    return finding(
      `the command ${word} does not exist, or is not executable`,
      'Correct the path, or make the file executable.',
    );
  const guessed = missingCommand.pathInOurShell !== undefined && usesGuessedPath(registered.main);
  return finding(
    `the command ${word} is not on the PATH that ${title} ${guessed ? 'is reported to give' : 'gives'} it`,
    missingCommand.pathInOurShell
      ? `Write its full path, ${missingCommand.pathInOurShell}, and set PATH in the entry if it starts other programs.`
      : 'Install it, or write its full path.',
  ).map((draft) => ({ ...draft, severity: guessed ? 'warning' : undefined }));
};
