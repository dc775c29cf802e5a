// Wrapping a shared file's server for this user alone, through a copy of its entry in a scope that hides the shared one.
import type { ConfigEntry } from '../../clients/adapter.js';
import { CLIENT_TITLES } from '../../model/client.js';
import { sameValue } from '../edit/syntax.js';
import { RefusalError } from '../refusal-error.js';
import { currentEntry, declareIntent, displayPath, isUnapproved, note, type StepContext, winnerOf } from './context.js';

/** With `--local`, copies a shared entry and returns the copy. Otherwise it returns the entry itself. */
export function ownCopyOf(context: StepContext, entry: ConfigEntry): ConfigEntry {
  const { options, config, host, draft, name } = context;
  if (!options.local || entry.scope !== 'project') return entry;
  const { adapter, project } = config;
  const place = adapter.localEntry?.({ host, files: draft, project, trustProject: false }, name);
  if (!place) {
    throw new RefusalError(
      `${CLIENT_TITLES[adapter.id]} has no scope for one user in one project. Use mcptether fix --wrap --shared.`,
    );
  }
  // The copy would run without the approval that the shared entry needs.
  if (isUnapproved(context, entry))
    throw new RefusalError('Its project entry is not approved, so it is not copied. Approve it in the client first.');
  if (draft.valueAt(place) !== undefined) throw new RefusalError('It has a local entry already, which does not run.');
  draft.edit(place, { kind: 'set', path: place.path, value: entry.raw });
  const copy = winnerOf(context);
  if (copy?.scope !== place.scope) throw new RefusalError('The client would not run a local entry of it.');
  note(
    context,
    `Your copy of ${name} hides the one in ${displayPath(context, entry.file)}; check tells you if they come to differ.`,
  );
  return copy;
}

/** Removes a local entry that, once unwrapped, is the same as the shared one that it hides. */
export function removeOwnCopy(context: StepContext, unwrapped: ConfigEntry): void {
  const entry = currentEntry(context, unwrapped);
  const shared = context.entries().find(({ scope, state }) => scope === 'project' && state === 'shadowed');
  if (entry?.scope !== 'local' || !shared || isUnapproved(context, shared)) return;
  if (!sameValue({ args: [], ...entry.raw }, { args: [], ...shared.raw })) return;
  const rollBack = context.draft.checkpoint();
  context.draft.edit(entry, { kind: 'remove', path: entry.path });
  if (winnerOf(context)?.key === shared.key) declareIntent(context, 'removes', entry);
  else rollBack();
}
