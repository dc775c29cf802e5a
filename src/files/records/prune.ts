import { lstatSync, rmSync } from 'node:fs';
import { groupBy } from '../../model/group-by.js';
import { DAY_MS } from '../../model/time.js';
import { listSegments, type RecordStore, type Segment } from './segments.js';

/** The least that a file takes on a disk. Counting it also bounds the number of files. */
const BLOCK_BYTES = 4096;
/** A stream that holds no more than this part of the store is not a flood. */
const FAIR_SHARE = 1 / 64;

type SizedSegment = Segment & { readonly bytes: number; readonly writtenAt: number };

const totalBytes = (segments: readonly SizedSegment[]): number => segments.reduce((sum, { bytes }) => sum + bytes, 0);

function withSize(segment: Segment): SizedSegment[] {
  const stats = lstatSync(segment.path, { throwIfNoEntry: false });
  return stats?.isFile() ? [{ ...segment, bytes: Math.max(BLOCK_BYTES, stats.size), writtenAt: stats.mtimeMs }] : [];
}

/** The largest streams lose their oldest segments first, so that one server in a crash loop pushes out only itself. */
function overSize(segments: readonly SizedSegment[], maxBytes: number): SizedSegment[] {
  let excess = totalBytes(segments) - maxBytes;
  const removed = new Set<SizedSegment>();
  const streams = [...groupBy(segments, ({ streamHash }) => streamHash).values()]
    .map((own) => ({ own, bytes: totalBytes(own) }))
    .filter(({ bytes }) => bytes > maxBytes * FAIR_SHARE);
  while (excess > 0) {
    const [largest] = streams.filter(({ own }) => own.length > 1).sort((a, b) => b.bytes - a.bytes);
    const oldest = largest?.own.shift();
    if (!largest || !oldest || largest.bytes <= maxBytes * FAIR_SHARE) break;
    largest.bytes -= oldest.bytes;
    excess -= oldest.bytes;
    removed.add(oldest);
  }
  for (const oldest of segments.toSorted((a, b) => a.day - b.day || a.writtenAt - b.writtenAt)) {
    if (excess <= 0) break;
    if (!removed.has(oldest)) excess -= oldest.bytes;
    removed.add(oldest);
  }
  return [...removed];
}

/** Brings one folder of a store within its age and size. Several processes may do this at once. */
export function pruneRecords(folder: string, { maxAgeMs, maxBytes }: RecordStore, now: number): void {
  try {
    const segments = listSegments(folder).flatMap(withSize);
    const isExpired = ({ day }: Segment): boolean => day + DAY_MS <= now - maxAgeMs;
    const current = segments.filter((segment) => !isExpired(segment));
    for (const { path } of [...segments.filter(isExpired), ...overSize(current, maxBytes)])
      rmSync(path, { force: true });
  } catch {
    // The folder is gone or read-only, so it is not growing either.
  }
}
