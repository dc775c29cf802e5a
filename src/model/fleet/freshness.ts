// Whether a snapshot file still tells how its machine is doing.
import { age, ago } from '../age.js';
import type { Snapshot } from '../snapshot.js';
import { MINUTE_MS } from '../time.js';

/** A file that `watch` keeps current is out of date after this many intervals, plus the time for a folder to sync. */
const MISSED_WRITES = 3;
const SYNC_DELAY_MS = 90_000;
/** Two clocks may differ by this much without remark. */
const MAX_CLOCK_LEAD_MS = MINUTE_MS;

/** Why a file cannot be relied on: in a few words for a row, and as a finding's message and fix. */
export type FileFault = { readonly brief: string; readonly message: string; readonly fix: string };

const isAhead = (takenAt: string, now: number): boolean => Date.parse(takenAt) - now > MAX_CLOCK_LEAD_MS;

/** "5m ago", or "2h ahead" if it is dated in the future. */
export function ageOf({ takenAt }: Snapshot, now: number): string {
  if (!isAhead(takenAt, now)) return ago(takenAt, now);
  return `${age(new Date(now).toISOString(), Date.parse(takenAt))} ahead`;
}

/** A snapshot that was saved once does not go out of date, unless the user has given `maxAgeMs`. */
export function whyOutOfDate(snapshot: Snapshot, now: number, maxAgeMs?: number): FileFault | undefined {
  const { takenAt, watch, stale, host = 'its machine' } = snapshot;
  if (watch?.ended)
    return {
      brief: 'watch has ended',
      message: `mcptether watch ended at ${takenAt}, so nothing is known since.`,
      fix: `Start mcptether watch --snapshot on ${host} again, or delete the file.`,
    };
  const limit = maxAgeMs ?? (watch && MISSED_WRITES * watch.intervalSeconds * 1000 + SYNC_DELAY_MS);
  if (limit === undefined) return undefined;
  // Such a file would otherwise look new for as long as the clock is ahead, even with its writer dead.
  if (isAhead(takenAt, now))
    return {
      brief: 'its clock is ahead',
      message: `The snapshot is dated ${takenAt}, which is in the future, so its age is not known.`,
      fix: `Set the clock of ${host}, or of this machine.`,
    };
  if (now - Date.parse(takenAt) > limit)
    return {
      brief: watch ? 'no longer written' : 'older than --max-age',
      message: `The snapshot has not been written since ${takenAt}.`,
      fix: watch
        ? `Check that mcptether watch runs on ${host}, that it can write the file, and that its clock is right.`
        : `Save a new snapshot on ${host}.`,
    };
  return (
    watch &&
    stale && {
      brief: 'its monitor is failing',
      message: `The monitor has been failing since ${stale.since}. ${stale.reason}`,
      fix: `Restart mcptether watch on ${host}.`,
    }
  );
}
