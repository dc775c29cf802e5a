// Reducing a server to one scope.
import type { ConfigEntry } from '../../clients/adapter.js';
import { entryKey } from '../../clients/discovery.js';
import type { KeyPath } from '../../files/document.js';
import { readWrapLine } from '../../model/launch.js';
import { secretsInArguments, secretsInTable } from '../../model/mask.js';
import { isRecord, valueAt } from '../../model/record.js';
import { supervisorOf } from '../../analysis/commands/restart-loop.js';
import { sameValue } from '../edit/syntax.js';
import { claim, did, hint, intend, isUnvetted, type Job, note, shown, winnerOf } from '../job.js';
import { Refusal } from '../refusal.js';
import { commandLineOf, type Field, serverCommand, setFields } from './command-line.js';
import { rewrite, wrapperStarts, wrapWords } from './wrap.js';

const INVOCATION = new Set(['type', 'command', 'args', 'url', 'httpUrl']);

function fieldsOf(value: unknown, keys: KeyPath = []): Field[] {
  if (!isRecord(value)) return [{ keys, value }];
  return Object.entries(value)
    .filter(([key]) => keys.length > 0 || !INVOCATION.has(key))
    .flatMap(([key, item]) => fieldsOf(item, [...keys, key]));
}

/** The variables and other settings of `entry` that `keeper` does not have, or has with another value. */
export function fieldsBeyond(job: Job, entry: ConfigEntry, supervisorInfo: ConfigEntry): Field[] {
  const kept = job.draft.valueAt(supervisorInfo);
  return fieldsOf(job.draft.valueAt(entry)).filter(({ keys, value }) => !sameValue(valueAt(kept, ...keys), value));
}

export function sameServer(job: Job, a: ConfigEntry, b: ConfigEntry): boolean {
  if (a.written && a.written.transport !== 'stdio') {
    return b.written?.transport === a.written.transport && b.written.url === a.written.url;
  }
  const command = serverCommand(job, a);
  return command !== undefined && sameValue(command, serverCommand(job, b));
}

function unvetted(entry: ConfigEntry, what: string): Refusal {
  return new Refusal(
    `Its ${entry.scope} entry is not approved, so ${what}. Approve it in the client, or pass --trust-project.`,
  );
}

function carry(job: Job, from: ConfigEntry, supervisorInfo: ConfigEntry): void {
  for (const { keys, value } of fieldsBeyond(job, from, supervisorInfo)) {
    const field = keys.join('.');
    if (isUnvetted(job, from)) throw unvetted(from, `its ${field} is not copied`);
    if (valueAt(job.draft.valueAt(supervisorInfo), ...keys) !== undefined) {
      throw new Refusal(
        `Its entries give ${field} different values, and one scope would lose one of them. Make them agree first.`,
      );
    }
    const secret =
      keys.length > 1 && typeof value === 'string' && secretsInTable({ [keys.at(-1) ?? '']: value }).length > 0;
    if (secret && supervisorInfo.scope === 'project' && from.scope !== 'project') {
      throw new Refusal(
        `The value of ${field} would go into ${shown(job, supervisorInfo.file)}, which is shared. Make it a variable reference first.`,
      );
    }
    claim(job, supervisorInfo);
    setFields(job, supervisorInfo, { keys, value });
    if (supervisorInfo.scope === 'user')
      note(job, `The user entry gains ${field}, in your other projects too.`, 'warning');
  }
}

function remove(job: Job, entry: ConfigEntry): void {
  claim(job, entry);
  job.draft.edit(entry, { kind: 'remove', path: entry.path });
  intend(job, 'removes', entry);
  if (entry.scope === 'user') note(job, `Without its user entry, your other projects lose ${job.name}.`, 'warning');
  if (entry.scope === 'project') note(job, `Without its project entry, teammates lose ${job.name}.`, 'warning');
}

/** The keeper's own server is the one that stays. It takes only the supervision of the others, as a wrapper. */
function keptWords(job: Job, supervisorInfo: ConfigEntry, all: readonly ConfigEntry[]): readonly string[] | undefined {
  // A layer that names no command takes it from one that is about to go.
  const source = [supervisorInfo, ...all].find((entry) => commandLineOf(job, entry)) ?? supervisorInfo;
  const words = commandLineOf(job, source)?.words;
  const inner = serverCommand(job, source);
  const isOwn = sameValue(ownWords(supervisorInfo), words);
  if (!isOwn && supervisorInfo.scope === 'project' && secretsInArguments(words ?? []).length > 0) {
    throw new Refusal(
      `Its arguments hold a secret, which would go into ${shown(job, supervisorInfo.file)}, a shared file.`,
    );
  }
  if (!inner || (isOwn && supervisorOf(supervisorInfo.launch, job.draft) === 'mcptether')) return words;
  const supervised = [source, ...all].filter(
    (entry) =>
      supervisorOf(entry.launch, job.draft) !== 'none' && (!isUnvetted(job, entry) || sameServer(job, entry, source)),
  );
  const like = supervised.map((entry) => readWrapLine(commandLineOf(job, entry)?.words ?? [])).find(Boolean);
  return supervised.length > 0 ? wrapWords(job, supervisorInfo, inner, like) : words;
}

function ownWords({ raw: { command = [], args = [] } }: ConfigEntry): unknown[] {
  return [command, Array.isArray(command) ? [] : args].flat();
}

function reduceTo(job: Job, supervisorInfo: ConfigEntry, all: readonly ConfigEntry[]): void {
  const others = all.filter((entry) => entry !== supervisorInfo);
  const isRemote = (entry: ConfigEntry): boolean =>
    commandLineOf(job, entry) === undefined && entry.written !== undefined;
  if (others.some((entry) => isRemote(entry) !== isRemote(supervisorInfo))) {
    throw new Refusal('One of its entries is remote and another is a command, so they cannot become one. Rename one.');
  }
  if (supervisorInfo.state !== 'active' && isUnvetted(job, supervisorInfo))
    throw unvetted(supervisorInfo, 'it cannot be the one to keep');
  const words = keptWords(job, supervisorInfo, all);
  for (const entry of supervisorInfo.written
    ? others.filter((one) => one.written && !sameServer(job, one, supervisorInfo))
    : []) {
    const outcome = `${job.name} will run as the ${supervisorInfo.scope} entry has it`;
    note(job, `The ${entry.scope} entry starts something else; ${outcome}.`, 'warning');
  }

  for (const entry of others) carry(job, entry, supervisorInfo);
  for (const entry of others) remove(job, entry);
  // What a merged layer had from below, such as its type or address, it now needs for itself.
  for (const entry of others.filter(({ merged }) => merged || supervisorInfo.merged)) {
    for (const key of ['type', 'url'].filter(
      (one) => entry.raw[one] !== undefined && supervisorInfo.raw[one] === undefined,
    )) {
      claim(job, supervisorInfo);
      setFields(job, supervisorInfo, { keys: [key], value: entry.raw[key] });
    }
  }
  if (words && !sameValue(ownWords(supervisorInfo), words)) rewrite(job, supervisorInfo, supervisorInfo, words);
  const winner = winnerOf(job);
  if (!winner || entryKey(winner) !== entryKey(supervisorInfo)) {
    throw new Refusal(`The client would not run the ${supervisorInfo.scope} entry by itself.`);
  }
  intend(job, 'promotes', supervisorInfo);
  const wrapped = words && readWrapLine(words) && supervisorOf(supervisorInfo.launch, job.draft) !== 'mcptether';
  const summary = `Keep only the ${supervisorInfo.scope} entry of ${job.name}${wrapped ? ', wrapped' : ''}`;
  did(job, summary, 'scope-conflict', 'supervisor-bypassed');
}

/** A local entry can simply go when the one that it hides is the same server with at least as much. Nobody else notices. */
function isRedundant(job: Job, local: ConfigEntry, supervisorInfo: ConfigEntry): boolean {
  if (local.scope !== 'local' || local.locked || !sameServer(job, local, supervisorInfo)) return false;
  if (isUnvetted(job, supervisorInfo) || fieldsBeyond(job, local, supervisorInfo).length > 0) return false;
  const ours = supervisorInfo.scope === 'user' && !supervisorInfo.locked;
  switch (supervisorOf(supervisorInfo.launch, job.draft)) {
    case 'mcptether':
      return ours || wrapperStarts(supervisorInfo.launch);
    case 'shell-loop':
      return ours;
    case 'none':
      return supervisorOf(local.launch, job.draft) === 'none';
  }
}

export function reduceScopes(job: Job): void {
  const { keep, serverIds } = job.options;
  // One that awaits approval counts: a headless agent runs it unasked as soon as nothing stands above it.
  const all = job.entries().filter(({ state }) => state === 'active' || state === 'shadowed' || state === 'unapproved');
  const wanted = job.raised('supervisor-bypassed') || job.raised('scope-conflict') || job.changed();
  if (keep !== undefined && (wanted || serverIds)) {
    const supervisorInfo = all.find(({ scope }) => scope === keep);
    const idle = job.entries().find(({ scope }) => scope === keep);
    if (!supervisorInfo && idle)
      throw new Refusal(`Its ${keep} entry cannot be the one to keep: ${idle.reason ?? idle.state}.`);
    if (!supervisorInfo) throw new Refusal(`It has no ${keep} entry to keep.`);
    if (all.length > 1) reduceTo(job, supervisorInfo, all);
    return;
  }
  const [winner, hidden, ...more] = all;
  if (!wanted || !winner || !hidden) return;
  if (more.length === 0 && isRedundant(job, winner, hidden)) reduceTo(job, hidden, all);
  else if (job.options.asked !== 'monitor') {
    const flags = [...new Set(all.map(({ scope }) => `--keep ${scope}`))].join(' or ');
    hint(job, `It stays in more than one scope. Add ${flags} to choose one.`);
  }
}
