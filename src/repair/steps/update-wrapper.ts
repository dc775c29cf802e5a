// The steps that change an entry that is already wrapped: its flags, and how it starts mcptether.
import { isAbsolute } from 'node:path';
import type { ConfigEntry } from '../../clients/adapter.js';
import { readWrapLine, type WrapLine, writeWrapLine } from '../../files/wrap-line.js';
import { sameValue } from '../edit/syntax.js';
import { PORTABLE, RUNNER_CACHE } from '../launcher.js';
import { RefusalError } from '../refusal-error.js';
import { commandLineOf } from './command-line.js';
import { currentEntry, entryTitle, isShared, recordRepair, type StepContext } from './context.js';
import { entryToWrap, rewrite, wrapperStarts } from './wrap.js';
import { flagsFor, missingFlags, starterFor, variableLostInShell } from './wrapper-words.js';

type WrappedEntry = { readonly entry: ConfigEntry; readonly holder: ConfigEntry; readonly wrapped: WrapLine };

function wrappedEntry(context: StepContext, entry: ConfigEntry | undefined): WrappedEntry | undefined {
  const line = entry && commandLineOf(context, entry);
  const wrapped = line && readWrapLine(line.words);
  return wrapped && { entry, holder: line.holder, wrapped };
}

function rewriteStarter(context: StepContext, { entry, holder, wrapped }: WrappedEntry): void {
  const starter = starterFor(context, holder, wrapped.remote ? 'remote' : 'stdio');
  rewrite(context, entry, holder, writeWrapLine({ ...wrapped, ...starter }));
}

export function addFlags(context: StepContext): void {
  const found = wrappedEntry(context, entryToWrap(context));
  const missing = found ? missingFlags(context, found.wrapped.flags) : [];
  if (!found || missing.length === 0) return;
  const { entry, holder, wrapped } = found;
  rewrite(context, entry, holder, writeWrapLine({ ...wrapped, flags: flagsFor(context, wrapped) }));
  recordRepair(context, `Add ${missing.join(' ')} to the wrapper of ${context.name}`);
}

/** Updates a wrapped entry whose mcptether or Node is missing, or lies in a cache that will be cleared. */
export function repoint(context: StepContext): void {
  const found = wrappedEntry(context, entryToWrap(context));
  if (!found || !(context.hasFinding('command-not-found') || context.changed() || context.options.wrap)) return;
  const { entry, holder, wrapped } = found;
  const ourLauncher = !isShared(context, holder) && context.launcher().words;
  // An earlier step wrote this launcher. Its folder is installed only when the plan is applied.
  if (sameValue(wrapped.launcher, ourLauncher) && context.changed()) return;
  const isInCache = wrapped.launcher.some((word) => RUNNER_CACHE.test(word));
  if (wrapperStarts(entry.launch) && !isInCache) return;
  if (!ourLauncher && sameValue(wrapped.launcher, PORTABLE.words)) {
    if (context.changed() || (context.options.shared && lacksFallback(holder))) return;
    throw new RefusalError('Its shared entry needs mcptether on your PATH. Install it first.');
  }
  rewriteStarter(context, found);
  recordRepair(context, `Point the wrapper of ${context.name} at this mcptether`, 'command-not-found');
}

/** Whether the entry starts mcptether as release 0.1.0's `fix` wrote it, and so fails once that path has gone. */
export function lacksFallback(entry: ConfigEntry): boolean {
  const { written, scope, state, locked } = entry;
  const line = written?.transport === 'stdio' ? readWrapLine(written.words) : undefined;
  if (!line?.inner || line.shell || locked || state === 'ignored' || state === 'invalid') return false;
  if (variableLostInShell(entry)) return false;
  if (scope === 'project') return sameValue(line.launcher, PORTABLE.words);
  return (scope === 'user' || scope === 'local') && line.launcher.length === 2 && line.launcher.every(isAbsolute);
}

/** Covers hidden entries too, since a user entry that is hidden here runs in other projects. */
export function addFallback(context: StepContext): void {
  const { shared, wrap, serverIds } = context.options;
  for (const old of context.entries().filter(lacksFallback)) {
    if (old.scope === 'project' && !shared && !wrap && !serverIds) continue;
    context.attempt(() => {
      const found = wrappedEntry(context, currentEntry(context, old));
      if (!found || !lacksFallback(found.holder)) return;
      const { revision } = context.draft;
      rewriteStarter(context, found);
      if (context.draft.revision === revision) return;
      recordRepair(context, `Make ${entryTitle(context, found.holder)} start even without mcptether`);
    });
  }
}
