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
import { fieldsBeyond, sameServer } from './scopes.js';

function dropCopy(context: StepContext, entry: ConfigEntry, real: ConfigEntry | undefined, home: EntryLocation): void {
  const covered =
    real &&
    real.state !== 'invalid' &&
    sameServer(context, entry, real) &&
    fieldsBeyond(context, entry, real).length === 0 &&
    (supervisorOf(entry.launch, context.draft) === 'none' || supervisorOf(real.launch, context.draft) !== 'none');
  if (!covered && !sameValue(context.draft.valueAt(entry), context.draft.valueAt(home))) {
    throw new RefusalError(
      `${displayPath(context, home.file)} already has a different ${home.scope} entry. ` +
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
  const home = entry.belongs;
  const atHome = (): ConfigEntry | undefined =>
    context.entries().find((other) => home && entryKey(other) === entryKey(home));
  requireEditable(context, entry);
  if (!home) {
    throw new RefusalError(
      `Its entry in ${displayPath(context, entry.file)} cannot be moved as it is written: ${entry.reason ?? 'it is not read'}. Rewrite it in this client's form.`,
    );
  }
  if (draft.valueAt(home) !== undefined) return dropCopy(context, entry, atHome(), home);

  const unvetted = entry.fromProject && !config.resolution.trusted;
  const wouldRun = new RefusalError(
    `Its entry in ${displayPath(context, entry.file)} came with a folder that is not trusted yet, and moving it would let it run. ` +
      'Trust the folder in the client first.',
  );
  // A repository can make its .mcp.json a link to one of the user's own files.
  if (unvetted && (home.scope !== 'project' || !isInside(config.project, resolveLinks(home.file)))) throw wouldRun;
  requireEditable(context, home);

  const before = winnerOf(context);
  const same = before && sameServer(context, before, entry);
  if (draft.isSameFile(entry.file, home.file)) {
    draft.edit(home, { kind: 'move', from: entry.path, path: home.path });
  } else {
    draft.edit(home, { kind: 'set', path: home.path, value: draft.valueAt(entry) });
    draft.edit(entry, { kind: 'remove', path: entry.path });
  }

  const moved = atHome();
  if (!moved || moved.state === 'invalid' || moved.state === 'ignored') {
    throw new RefusalError(
      `It would not work in ${displayPath(context, home.file)} either: ${moved?.reason ?? 'it is not read there'}.`,
    );
  }
  if (unvetted && (moved.state === 'active' || moved.state === 'shadowed')) throw wouldRun;
  if (moved.state !== 'active')
    note(context, `${context.name} will not run from there yet: ${moved.reason ?? moved.state}.`);
  else if (before && !same)
    note(context, `The moved entry takes over from a different ${before.scope} entry.`, 'warning');
  else if (!before)
    context.addItem({ kind: 'reconnect', text: `An agent that has never had ${context.name} may need a restart.` });
  declareIntent(context, 'promotes', home);
  const where = `the ${home.scope} scope in ${displayPath(context, home.file)}`;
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
