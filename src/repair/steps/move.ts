// Moving an entry from a place that the client ignores to the one that it reads.
import type { ConfigEntry, EntryLocation } from '../../clients/adapter.js';
import { entryKey } from '../../clients/discovery.js';
import { resolveLinks } from '../../files/identity.js';
import { isInside } from '../../model/paths.js';
import { supervisorOf } from '../../analysis/commands/restart-loop.js';
import { sameValue } from '../edit/syntax.js';
import {
  requireEditable,
  recordRepair,
  declareIntent,
  type StepContext,
  note,
  displayPath,
  winnerOf,
} from './context.js';
import { RefusalError } from '../refusal-error.js';
import { extraFields, sameServer } from './scopes.js';

/** The destination already has an entry. The ignored one is removed only if it adds nothing to that. */
function removeDuplicate(
  context: StepContext,
  entry: ConfigEntry,
  existing: ConfigEntry | undefined,
  destination: EntryLocation,
): void {
  const covered =
    existing &&
    existing.state !== 'invalid' &&
    sameServer(context, entry, existing) &&
    extraFields(context, entry, existing).length === 0 &&
    (supervisorOf(entry.launch, context.draft) === 'none' || supervisorOf(existing.launch, context.draft) !== 'none');
  if (!covered && !sameValue(context.draft.valueAt(entry), context.draft.valueAt(destination))) {
    throw new RefusalError(
      `${displayPath(context, destination.file)} already has a different ${destination.scope} entry. ` +
        `Take what you need from the one in ${displayPath(context, entry.file)}, then delete that.`,
    );
  }
  context.draft.edit(entry, { kind: 'remove', path: entry.path });
  recordRepair(
    context,
    `Remove the unread copy of ${context.name} from ${displayPath(context, entry.file)}`,
    'ignored-location',
  );
}

function move(context: StepContext, entry: ConfigEntry): void {
  const { draft, config } = context;
  const destination = entry.belongs;
  const atDestination = (): ConfigEntry | undefined =>
    context.entries().find((other) => destination && entryKey(other) === entryKey(destination));
  requireEditable(context, entry);
  if (!destination) {
    throw new RefusalError(
      `Its entry in ${displayPath(context, entry.file)} cannot be moved as it is written: ${entry.reason ?? 'it is not read'}. Rewrite it in this client's form.`,
    );
  }
  if (draft.valueAt(destination) !== undefined) return removeDuplicate(context, entry, atDestination(), destination);

  const isUntrusted = entry.fromProject && !config.resolution.trusted;
  const wouldRun = new RefusalError(
    `Its entry in ${displayPath(context, entry.file)} came with a folder that is not trusted yet, and moving it would let it run. ` +
      'Trust the folder in the client first.',
  );
  // A repository can make its .mcp.json a link to one of the user's own files.
  if (isUntrusted && (destination.scope !== 'project' || !isInside(config.project, resolveLinks(destination.file))))
    throw wouldRun;
  requireEditable(context, destination);

  const before = winnerOf(context);
  const same = before && sameServer(context, before, entry);
  if (draft.isSameFile(entry.file, destination.file)) {
    draft.edit(destination, { kind: 'move', from: entry.path, path: destination.path });
  } else {
    draft.edit(destination, { kind: 'set', path: destination.path, value: draft.valueAt(entry) });
    draft.edit(entry, { kind: 'remove', path: entry.path });
  }

  const moved = atDestination();
  if (!moved || moved.state === 'invalid' || moved.state === 'ignored') {
    throw new RefusalError(
      `It would not work in ${displayPath(context, destination.file)} either: ${moved?.reason ?? 'it is not read there'}.`,
    );
  }
  if (isUntrusted && (moved.state === 'active' || moved.state === 'shadowed')) throw wouldRun;
  if (moved.state !== 'active')
    note(context, `${context.name} will not run from there yet: ${moved.reason ?? moved.state}.`);
  else if (before && !same)
    note(context, `The moved entry takes over from a different ${before.scope} entry.`, 'warning');
  else if (!before)
    context.addItem({ kind: 'reconnect', text: `An agent that has never had ${context.name} may need a restart.` });
  declareIntent(context, 'promotes', destination);
  const where = `the ${destination.scope} scope in ${displayPath(context, destination.file)}`;
  recordRepair(
    context,
    `Move ${context.name} from ${displayPath(context, entry.file)} to ${where}`,
    'ignored-location',
  );
}

export function moveIgnored(context: StepContext): void {
  if (!context.hasFinding('ignored-location')) return;
  for (const entry of context.entries().filter(({ state }) => state === 'ignored'))
    context.attempt(() => move(context, entry));
}
