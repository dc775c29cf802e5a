// Moving an entry from a place that the client ignores to the one that it reads.
import type { ConfigEntry, EntryLocation } from '../../clients/adapter.js';
import { entryKey } from '../../clients/discovery.js';
import { resolveLinks } from '../../files/identity.js';
import { isInside } from '../../model/paths.js';
import { supervisorOf } from '../../analysis/commands/restart-loop.js';
import { sameValue } from '../edit/syntax.js';
import { claim, did, intend, type Job, note, shown, winnerOf } from '../job.js';
import { Refusal } from '../refusal.js';
import { fieldsBeyond, sameServer } from './scopes.js';

function dropCopy(job: Job, entry: ConfigEntry, real: ConfigEntry | undefined, home: EntryLocation): void {
  const covered =
    real &&
    real.state !== 'invalid' &&
    sameServer(job, entry, real) &&
    fieldsBeyond(job, entry, real).length === 0 &&
    (supervisorOf(entry.launch, job.draft) === 'none' || supervisorOf(real.launch, job.draft) !== 'none');
  if (!covered && !sameValue(job.draft.valueAt(entry), job.draft.valueAt(home))) {
    throw new Refusal(
      `${shown(job, home.file)} already has a different ${home.scope} entry. ` +
        `Take what you need from the one in ${shown(job, entry.file)}, then delete that.`,
    );
  }
  job.draft.edit(entry, { kind: 'remove', path: entry.path });
  did(job, `Remove the unread copy of ${job.name} from ${shown(job, entry.file)}`, 'ignored-location');
}

function move(job: Job, entry: ConfigEntry): void {
  const { draft, config } = job;
  const home = entry.belongs;
  const atHome = (): ConfigEntry | undefined =>
    job.entries().find((other) => home && entryKey(other) === entryKey(home));
  claim(job, entry);
  if (!home) {
    throw new Refusal(
      `Its entry in ${shown(job, entry.file)} cannot be moved as it is written: ${entry.reason ?? 'it is not read'}. Rewrite it in this client's form.`,
    );
  }
  if (draft.valueAt(home) !== undefined) return dropCopy(job, entry, atHome(), home);

  const unvetted = entry.fromProject && !config.resolution.trusted;
  const wouldRun = new Refusal(
    `Its entry in ${shown(job, entry.file)} came with a folder that is not trusted yet, and moving it would let it run. ` +
      'Trust the folder in the client first.',
  );
  // A repository can make its .mcp.json a link to one of the user's own files.
  if (unvetted && (home.scope !== 'project' || !isInside(config.project, resolveLinks(home.file)))) throw wouldRun;
  claim(job, home);

  const before = winnerOf(job);
  const same = before && sameServer(job, before, entry);
  if (draft.isSameFile(entry.file, home.file)) {
    draft.edit(home, { kind: 'move', from: entry.path, path: home.path });
  } else {
    draft.edit(home, { kind: 'set', path: home.path, value: draft.valueAt(entry) });
    draft.edit(entry, { kind: 'remove', path: entry.path });
  }

  const moved = atHome();
  if (!moved || moved.state === 'invalid' || moved.state === 'ignored') {
    throw new Refusal(
      `It would not work in ${shown(job, home.file)} either: ${moved?.reason ?? 'it is not read there'}.`,
    );
  }
  if (unvetted && (moved.state === 'active' || moved.state === 'shadowed')) throw wouldRun;
  if (moved.state !== 'active') note(job, `${job.name} will not run from there yet: ${moved.reason ?? moved.state}.`);
  else if (before && !same) note(job, `The moved entry takes over from a different ${before.scope} entry.`, 'warning');
  else if (!before)
    job.remark({ kind: 'reconnect', text: `An agent that has never had ${job.name} may need a restart.` });
  intend(job, 'promotes', home);
  const where = `the ${home.scope} scope in ${shown(job, home.file)}`;
  did(job, `Move ${job.name} from ${shown(job, entry.file)} to ${where}`, 'ignored-location');
}

export function moveIgnored(job: Job): void {
  if (!job.raised('ignored-location')) return;
  for (const entry of job.entries().filter(({ state }) => state === 'ignored')) job.attempt(() => move(job, entry));
}
