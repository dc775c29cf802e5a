// Reducing a server that is registered in several scopes to one entry, which gets the settings of the others.
import type { ConfigEntry } from '../../clients/adapter.js';
import { entryKey } from '../../clients/discovery.js';
import type { KeyPath } from '../../files/document.js';
import { readWrapLine } from '../../files/wrap-line.js';
import { secretsInArguments, secretsInTable } from '../../model/mask.js';
import { isRecord, valueAt } from '../../model/record.js';
import { isWrappedCopy } from '../../model/wrapped-copy.js';
import { supervisorOf } from '../../analysis/commands/restart-loop.js';
import { sameValue } from '../edit/syntax.js';
import {
  requireEditable,
  recordRepair,
  hint,
  declareIntent,
  isUnapproved,
  type StepContext,
  note,
  displayPath,
  winnerOf,
} from './context.js';
import { RefusalError } from '../refusal-error.js';
import { commandLineOf, type EntryField, fieldsAt, serverCommand, setFields } from './command-line.js';
import { provideForOtherProjects } from './dependent-projects.js';
import { rewrite, wrapperStarts, wrapWords } from './wrap.js';

const LAUNCH_FIELDS = new Set(['type', 'command', 'args', 'url', 'httpUrl', 'serverUrl']);

function fieldsOf(value: unknown, keys: KeyPath = []): EntryField[] {
  if (!isRecord(value)) return [{ keys, value }];
  return Object.entries(value)
    .filter(([key]) => keys.length > 0 || !LAUNCH_FIELDS.has(key))
    .flatMap(([key, item]) => fieldsOf(item, [...keys, key]));
}

/** The variables and other settings of `entry` that `keptEntry` lacks, or has with another value. */
export function extraFields(context: StepContext, entry: ConfigEntry, keptEntry: ConfigEntry): EntryField[] {
  const kept = fieldsAt(context, keptEntry);
  return fieldsOf(fieldsAt(context, entry)).filter(({ keys, value }) => !sameValue(valueAt(kept, ...keys), value));
}

export function sameServer(context: StepContext, a: ConfigEntry, b: ConfigEntry): boolean {
  if (a.written && a.written.transport !== 'stdio') {
    return b.written?.transport === a.written.transport && b.written.url === a.written.url;
  }
  const command = serverCommand(context, a);
  return command !== undefined && sameValue(command, serverCommand(context, b));
}

function notApproved(entry: ConfigEntry, what: string): RefusalError {
  return new RefusalError(
    `Its ${entry.scope} entry is not approved, so ${what}. Approve it in the client, or pass --trust-project.`,
  );
}

function copyExtraFields(context: StepContext, from: ConfigEntry, keptEntry: ConfigEntry): void {
  for (const { keys, value } of extraFields(context, from, keptEntry)) {
    const field = keys.join('.');
    if (isUnapproved(context, from)) throw notApproved(from, `its ${field} is not copied`);
    if (valueAt(fieldsAt(context, keptEntry), ...keys) !== undefined) {
      throw new RefusalError(
        `Its entries give ${field} different values, and one scope would lose one of them. Make them agree first.`,
      );
    }
    const secret =
      keys.length > 1 && typeof value === 'string' && secretsInTable({ [keys.at(-1) ?? '']: value }).length > 0;
    if (secret && keptEntry.scope === 'project' && from.scope !== 'project') {
      throw new RefusalError(
        `The value of ${field} would go into ${displayPath(context, keptEntry.file)}, which is shared. Make it a variable reference first.`,
      );
    }
    requireEditable(context, keptEntry);
    setFields(context, keptEntry, { keys, value });
    if (keptEntry.scope === 'user')
      note(context, `The user entry gains ${field}, in your other projects too.`, 'warning');
  }
}

function remove(context: StepContext, entry: ConfigEntry): void {
  requireEditable(context, entry);
  context.draft.edit(entry, { kind: 'remove', path: entry.path });
  declareIntent(context, 'removes', entry);
  if (entry.scope === 'project')
    context.addItem({ kind: 'loss', text: `Without its project entry, teammates lose ${context.name}.` });
}

/** The command line that the kept entry ends up with: its own, wrapped if any of the entries was supervised. */
function keptWords(
  context: StepContext,
  keptEntry: ConfigEntry,
  all: readonly ConfigEntry[],
): readonly string[] | undefined {
  // A layer that names no command takes it from one that is about to go.
  const source = [keptEntry, ...all].find((entry) => commandLineOf(context, entry)) ?? keptEntry;
  const words = commandLineOf(context, source)?.words;
  const inner = serverCommand(context, source);
  const isOwn = sameValue(ownWords(keptEntry), words);
  if (!isOwn && keptEntry.scope === 'project' && secretsInArguments(words ?? []).length > 0) {
    throw new RefusalError(
      `Its arguments hold a secret, which would go into ${displayPath(context, keptEntry.file)}, a shared file.`,
    );
  }
  if (!inner || (isOwn && supervisorOf(keptEntry.launch, context.draft) === 'mcptether')) return words;
  const supervised = [source, ...all].filter(
    (entry) =>
      supervisorOf(entry.launch, context.draft) !== 'none' &&
      (!isUnapproved(context, entry) || sameServer(context, entry, source)),
  );
  const existingWrapper = supervised
    .map((entry) => readWrapLine(commandLineOf(context, entry)?.words ?? []))
    .find(Boolean);
  return supervised.length > 0 ? wrapWords(context, keptEntry, inner, existingWrapper) : words;
}

function ownWords({ raw: { command = [], args = [] } }: ConfigEntry): unknown[] {
  return [command, Array.isArray(command) ? [] : args].flat();
}

function reduceTo(context: StepContext, keptEntry: ConfigEntry, all: readonly ConfigEntry[]): void {
  const others = all.filter((entry) => entry !== keptEntry);
  const isRemote = (entry: ConfigEntry): boolean =>
    commandLineOf(context, entry) === undefined && entry.written !== undefined;
  if (others.some((entry) => isRemote(entry) !== isRemote(keptEntry))) {
    throw new RefusalError(
      'One of its entries is remote and another is a command, so they cannot become one. Rename one.',
    );
  }
  if (keptEntry.state !== 'active' && isUnapproved(context, keptEntry))
    throw notApproved(keptEntry, 'it cannot be the one to keep');
  const words = keptWords(context, keptEntry, all);
  for (const entry of keptEntry.written
    ? others.filter((one) => one.written && !sameServer(context, one, keptEntry))
    : []) {
    const outcome = `${context.name} will run as the ${keptEntry.scope} entry has it`;
    note(context, `The ${entry.scope} entry starts something else; ${outcome}.`, 'warning');
  }

  for (const entry of others) copyExtraFields(context, entry, keptEntry);
  if (others.some(({ scope }) => scope !== 'local')) provideForOtherProjects(context, others);
  for (const entry of others) remove(context, entry);
  // Where the client merges entries, the kept one may have had its type or URL from one that is being removed.
  for (const entry of others.filter(({ merged }) => merged || keptEntry.merged)) {
    for (const key of ['type', 'url'].filter(
      (one) => entry.raw[one] !== undefined && keptEntry.raw[one] === undefined,
    )) {
      requireEditable(context, keptEntry);
      setFields(context, keptEntry, { keys: [key], value: entry.raw[key] });
    }
  }
  if (words && !sameValue(ownWords(keptEntry), words)) rewrite(context, keptEntry, keptEntry, words);
  const winner = winnerOf(context);
  if (!winner || entryKey(winner) !== entryKey(keptEntry)) {
    throw new RefusalError(`The client would not run the ${keptEntry.scope} entry by itself.`);
  }
  declareIntent(context, 'promotes', keptEntry);
  const wrapped = words && readWrapLine(words) && supervisorOf(keptEntry.launch, context.draft) !== 'mcptether';
  const summary = `Keep only the ${keptEntry.scope} entry of ${context.name}${wrapped ? ', wrapped' : ''}`;
  recordRepair(context, summary, 'scope-conflict', 'supervisor-bypassed');
}

/**
 * Whether the local entry can be removed without asking: the one that it shadows starts the same server, with all its
 * settings and no less supervision.
 */
function isRedundant(context: StepContext, local: ConfigEntry, keptEntry: ConfigEntry): boolean {
  if (local.scope !== 'local' || local.locked || !sameServer(context, local, keptEntry)) return false;
  if (isUnapproved(context, keptEntry) || extraFields(context, local, keptEntry).length > 0) return false;
  const isEditable = keptEntry.scope === 'user' && !keptEntry.locked;
  switch (supervisorOf(keptEntry.launch, context.draft)) {
    case 'mcptether':
      return isEditable || wrapperStarts(keptEntry.launch);
    case 'shell-loop':
      return isEditable;
    case 'none':
      return supervisorOf(local.launch, context.draft) === 'none';
  }
}

export function reduceScopes(context: StepContext): void {
  const { keep, serverIds } = context.options;
  // An unapproved entry counts too: a headless agent runs it without asking once no other entry shadows it.
  const all = context
    .entries()
    .filter(({ state }) => state === 'active' || state === 'shadowed' || state === 'unapproved');
  const wanted = context.hasFinding('supervisor-bypassed') || context.hasFinding('scope-conflict') || context.changed();
  if (keep !== undefined && (wanted || serverIds)) {
    const keptEntry = all.find(({ scope }) => scope === keep);
    const inactive = context.entries().find(({ scope }) => scope === keep);
    if (!keptEntry && inactive)
      throw new RefusalError(`Its ${keep} entry cannot be the one to keep: ${inactive.reason ?? inactive.state}.`);
    if (!keptEntry) throw new RefusalError(`It has no ${keep} entry to keep.`);
    if (all.length > 1) reduceTo(context, keptEntry, all);
    return;
  }
  const [winner, shadowed, ...more] = all;
  if (!wanted || !winner || !shadowed) return;
  if (more.length === 0 && isWrappedCopy(winner, shadowed)) return;
  if (more.length === 0 && isRedundant(context, winner, shadowed)) reduceTo(context, shadowed, all);
  else if (context.options.asked !== 'monitor') {
    const flags = [...new Set(all.map(({ scope }) => `--keep ${scope}`))].join(' or ');
    hint(context, `It stays in more than one scope. Add ${flags} to choose one.`);
  }
}
