// What `--from` opens: one file, shown as it is, or a fleet.
import { resolve } from 'node:path';
import { isFolder } from '../../files/folders.js';
import { SnapshotFiles } from '../../files/snapshots/followed-files.js';
import type { Feed } from '../../model/actions.js';
import type { Fleet, FleetFeed } from '../../model/fleet/fleet.js';
import type { Host } from '../../model/host.js';
import type { Snapshot } from '../../model/snapshot.js';
import { FleetWatcher } from '../../monitor/fleet-watcher.js';
import type { MonitorFlags } from './monitor-options.js';
import { givenFlags, warnIgnoredFlags, refuseFlags } from '../flags/unused.js';

export type SavedSnapshots = { readonly idle: FleetWatcher['idle'] } & (
  | { readonly kind: 'one'; readonly file: string; readonly feed: Feed }
  | { readonly kind: 'fleet'; readonly feed: FleetFeed }
);

/** Throws if the file cannot be read now. If it cannot be later, the feed has its last snapshot, marked out of date. */
function feedOfOne({ fleet, subscribe }: FleetFeed): Feed {
  const entry = fleet()[0]?.[0];
  const first = entry?.snapshot;
  if (!first) throw new Error(entry?.fault?.message);
  let latest: Snapshot = first;
  return { snapshot: () => (latest = fleet()[0]?.[0]?.snapshot ?? latest), subscribe };
}

/** A snapshot's servers and findings were fixed when it was saved, so no flag can change them. */
export async function openSavedSnapshots(
  paths: readonly string[],
  flags: MonitorFlags & { readonly maxAge?: number },
  host: Host,
  /** The command's own flags that cannot apply either, by name. */
  others: Readonly<Record<string, unknown>> = {},
): Promise<SavedSnapshots> {
  const where = 'with --from, which shows a snapshot as it was saved';
  refuseFlags(
    givenFlags({
      '--project': flags.project,
      '--client': flags.client,
      '--server': flags.server,
      '--whitelist': flags.whitelist,
      '--production': flags.production,
      ...others,
    }),
    where,
  );
  warnIgnoredFlags(givenFlags({ '--trust-project': flags.trustProject, '--timeout': flags.timeout }), where);
  const feed = new FleetWatcher(new SnapshotFiles(paths, host.cwd), host.now, flags.maxAge);
  await feed.poll();
  const idle = (): Promise<void> => feed.idle();
  const [file] = paths;
  return file !== undefined && paths.length === 1 && !isFolder(resolve(host.cwd, file))
    ? { kind: 'one', file, feed: feedOfOne(feed), idle }
    : { kind: 'fleet', feed, idle };
}

/** For a command that gives a verdict, where nothing to judge must not pass. The screen waits for a file instead. */
export function requireFiles({ fleet }: FleetFeed, paths: readonly string[]): Fleet {
  if (fleet().length === 0) throw new Error(`No snapshot (*.json) is in ${paths.join(' or ')}.`);
  return fleet();
}
