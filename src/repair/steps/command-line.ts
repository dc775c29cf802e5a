// Reading and writing an entry's command line. Clients write it either as `command` plus `args`, or as one array. Some
// merge a server's entries from several files field by field; those entries are called layers here.
import { basename } from 'node:path';
import type { ConfigEntry, EntryLocation } from '../../clients/adapter.js';
import { inUsualForm, pathInEntry } from '../../clients/shared/entry-form.js';
import type { KeyPath } from '../../files/document.js';
import { readWrapLine } from '../../files/wrap-line.js';
import { valueAt } from '../../model/record.js';
import { supervisorOf } from '../../analysis/commands/restart-loop.js';
import { type ValueEdit, sameValue } from '../edit/syntax.js';
import type { StepContext } from './context.js';
import { loopCommand } from '../../analysis/commands/loop-command.js';

type EntryCommandLine = {
  /** The entry to write to: where layers merge, the highest one that names a command or arguments. */
  readonly holder: ConfigEntry;
  /** As written, with its variable references. */
  readonly words: readonly string[];
};

const wordsIn = (value: unknown): string[] => [value ?? []].flat().map(String);

function commandLineIn([layer, ...below]: readonly ConfigEntry[]): EntryCommandLine | undefined {
  if (!layer) return undefined;
  const { command } = layer.raw;
  // A client that takes one list ignores `args`.
  const args = Array.isArray(command) ? undefined : layer.raw.args;
  const lower = commandLineIn(below);
  // Cursor takes a whole command line in `command` apart, which the wrapper would not do for it.
  const read = layer.written?.transport === 'stdio' ? layer.written.words : [];
  if (!lower && typeof command === 'string' && read.length > 1 && read[0] !== command) {
    return { holder: layer, words: read };
  }
  if (command === undefined && args === undefined) return lower;
  if (!lower || Array.isArray(command) || (command !== undefined && args !== undefined)) {
    return { holder: layer, words: [...wordsIn(command), ...wordsIn(args)] };
  }
  const overlay = (words: readonly string[]): string[] =>
    command === undefined ? [...words.slice(0, 1), ...wordsIn(args)] : [...wordsIn(command), ...words.slice(1)];
  const mergedWords = overlay(lower.words);
  // A layer that sets only `command` or only `args` above a wrapped entry means them for the server, not for the
  // wrapper.
  const { inner, shell } = readWrapLine(lower.words) ?? {};
  const starter = shell ? /^sh$/ : /^(?:node|mcptether)$/;
  const stillWrapped =
    readWrapLine(mergedWords) && (command === undefined || starter.test(basename(mergedWords[0] ?? '')));
  return { holder: layer, words: inner && !stillWrapped ? overlay(inner) : mergedWords };
}

/** The entry and the layers that the client merges under it, out of all those of its server. */
function layersOf(entry: ConfigEntry, entries: readonly ConfigEntry[]): ConfigEntry[] {
  const merges = entry.state === 'active' || entry.merged;
  return [entry, ...(merges ? entries.slice(entries.indexOf(entry) + 1).filter(({ merged }) => merged) : [])];
}

/** Undefined for a remote server. */
export function commandLineOf(context: StepContext, entry: ConfigEntry): EntryCommandLine | undefined {
  if (entry.written && entry.written.transport !== 'stdio') return undefined;
  return commandLineIn(layersOf(entry, context.entries()));
}

/** The server's own command, without a wrapper or a loop. Undefined where that is not certain. */
export function serverCommand(context: StepContext, entry: ConfigEntry): readonly string[] | undefined {
  const words = commandLineOf(context, entry)?.words;
  if (!words) return undefined;
  const wrapped = readWrapLine(words);
  if (wrapped) return wrapped.inner;
  if (supervisorOf(entry.launch, context.draft) === 'none') return words;
  return entry.launch?.transport === 'stdio' ? loopCommand(words, entry.launch, context.draft) : undefined;
}

/** The entry's fields as the draft has them, in the usual form. */
export function fieldsAt(context: StepContext, place: EntryLocation): unknown {
  return inUsualForm(context.draft.valueAt(place), context.config.adapter.fields.form);
}

export type EntryField = { readonly keys: KeyPath; readonly value: unknown };

/** `keys` are those of the usual form, whichever form the entry has. A field whose value is undefined is removed. */
export function setFields(context: StepContext, place: EntryLocation, ...fields: readonly EntryField[]): void {
  const entry = context.draft.valueAt(place);
  const { form } = context.config.adapter.fields;
  const edits = fields
    .map(({ keys, value }) => ({ keys: pathInEntry(entry, form, keys), value }))
    .filter(({ keys, value }) => !sameValue(valueAt(entry, ...keys), value))
    .map(({ keys, value }): ValueEdit => {
      const path = [...place.path, ...keys];
      return value === undefined ? { kind: 'remove', path } : { kind: 'set', path, value };
    });
  if (edits.length > 0) context.draft.edit(place, ...edits);
}

/** `args` is written even when it is empty: some clients require it, and others would take a lower layer's. */
export function setWords(context: StepContext, place: EntryLocation, words: readonly string[]): void {
  if (context.config.adapter.fields.command === 'array') setFields(context, place, { keys: ['command'], value: words });
  else setFields(context, place, { keys: ['command'], value: words[0] }, { keys: ['args'], value: words.slice(1) });
}
