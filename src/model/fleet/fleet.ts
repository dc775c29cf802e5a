// Several snapshot files, judged together. Each snapshot stays whole and apart, since pids, server ids and paths
// mean something only on the machine that they come from.
import { basename } from 'node:path';
import { caveatsOf } from '../caveats.js';
import { groupBy } from '../group-by.js';
import { shortPath } from '../paths.js';
import { bySeverity, type Rule } from '../rules.js';
import type { Finding, Snapshot } from '../snapshot.js';
import { withNothingVerified } from '../stale.js';
import type { Mark } from '../verdict.js';
import { type FileFault, whyOutOfDate } from './freshness.js';

/** What reading one file gave. With a `problem`, any snapshot is the last that could be read from it. */
export type FileReading = {
  readonly file: string;
  readonly snapshot?: Snapshot;
  readonly problem?: string;
  readonly fix?: string;
};

export type FleetEntry = {
  readonly file: string;
  /** Its host name, or the file's name if it has none. */
  readonly name: string;
  /** `current`: `watch` keeps it so. `saved`: it was saved once. `replaced`: it does not count, as a newer one does. */
  readonly state: 'current' | 'saved' | 'replaced' | 'out-of-date' | 'unreadable';
  /** With a `fault`, it has a finding for that, and no claim that anything works. */
  readonly snapshot?: Snapshot;
  readonly fault?: FileFault;
  readonly replacedBy?: string;
  /** Those that count, worst first. */
  readonly findings: readonly Finding[];
  readonly mark: Mark;
};

/** The files of each host, with the worst host first. A file with no host name is a group of its own. */
export type Fleet = readonly (readonly FleetEntry[])[];

/** A fleet that may change. `fleet` returns the same object until something in it has. */
export type FleetFeed = { readonly fleet: () => Fleet; readonly subscribe: (listener: () => void) => () => void };

export const FILE_STATES: Readonly<Record<FleetEntry['state'], string>> = {
  current: 'kept current',
  saved: 'saved',
  replaced: 'replaced',
  'out-of-date': 'out of date',
  unreadable: 'unreadable',
};

const WORST_FIRST: readonly Mark[] = ['error', 'warning', 'unknown', 'pass', 'none'];
const OUT_OF_DATE = { evidence: 'The snapshot is out of date, so it cannot tell.' };

function markOf(snapshot: Snapshot): Mark {
  const worst = snapshot.findings.toSorted(bySeverity)[0]?.severity;
  if (worst === 'error' || worst === 'warning') return worst;
  return caveatsOf(snapshot).length > 0 ? 'unknown' : 'pass';
}

export function projectsOf({ snapshot }: FleetEntry): string[] {
  return snapshot?.projects.map((project) => shortPath(project, snapshot.home)) ?? [];
}

function nameOf({ file, snapshot }: FileReading): string {
  return snapshot?.host || basename(file);
}

function faultyEntry(reading: FileReading, state: 'out-of-date' | 'unreadable', fault: FileFault): FleetEntry {
  const { file, snapshot: seen } = reading;
  const rule: Rule = `snapshot-${state}`;
  const { message, fix } = fault;
  const finding: Finding = { rule, severity: 'error', server: null, serverId: null, message, fix, file };
  const findings = [finding, ...(seen?.findings ?? [])];
  const snapshot =
    seen &&
    withNothingVerified(
      { ...seen, findings },
      seen.stale ?? { since: seen.takenAt, reason: 'This is the last that was seen.' },
      OUT_OF_DATE,
    );
  return { file, name: nameOf(reading), state, snapshot, fault, findings, mark: 'error' };
}

function judgeFile(reading: FileReading, now: number, maxAgeMs?: number): FleetEntry {
  const { file, snapshot, problem } = reading;
  if (problem !== undefined || !snapshot)
    return faultyEntry(reading, 'unreadable', {
      brief: 'cannot be read',
      message: problem ?? `${file} cannot be read.`,
      fix: reading.fix ?? 'Save the snapshot again, or leave the file out.',
    });
  const fault = whyOutOfDate(snapshot, now, maxAgeMs);
  if (fault) return faultyEntry(reading, 'out-of-date', fault);
  const state = snapshot.watch ? 'current' : 'saved';
  return { file, name: nameOf(reading), state, snapshot, findings: snapshot.findings, mark: markOf(snapshot) };
}

/** Whether `newer` looked later at all that `older` did. One with another user, project or server hides nothing. */
function covers(newer: Snapshot, older: Snapshot): boolean {
  return (
    Date.parse(newer.takenAt) > Date.parse(older.takenAt) &&
    newer.home === older.home &&
    older.projects.every((project) => newer.projects.includes(project)) &&
    older.files.every(({ file }) => newer.files.some((other) => other.file === file)) &&
    older.servers.every(({ id }) => newer.servers.some((other) => other.id === id))
  );
}

/** One host's entries. A file that is being kept current always counts, since two machines may share a name. */
function withReplacements(entries: readonly FleetEntry[], now: number): FleetEntry[] {
  const timeOf = ({ snapshot }: FleetEntry): number => (snapshot ? Date.parse(snapshot.takenAt) : 0);
  const newestFirst = entries.toSorted((a, b) => timeOf(b) - timeOf(a));
  const candidates = newestFirst.filter((entry) => entry.state !== 'unreadable' && timeOf(entry) <= now);
  return newestFirst.map((entry) => {
    const { snapshot: older, state } = entry;
    if (!older || state === 'current' || state === 'unreadable') return entry;
    // A snapshot that was saved once never goes out of date, so it cannot stand in for a `watch` that has stopped.
    const newer = candidates.find(
      ({ snapshot }) => snapshot && (snapshot.watch || !older.watch) && covers(snapshot, older),
    );
    return newer ? { ...entry, state: 'replaced', replacedBy: newer.file, findings: [], mark: 'none' } : entry;
  });
}

export function judgeFleet(readings: readonly FileReading[], now: number, maxAgeMs?: number): Fleet {
  const entries = readings.map((reading) => judgeFile(reading, now, maxAgeMs));
  // So that web-2 comes before web-10.
  const { compare } = new Intl.Collator('en', { numeric: true });
  const rank = ({ mark }: FleetEntry): number => WORST_FIRST.indexOf(mark);
  const order = (a: FleetEntry, b: FleetEntry): number =>
    rank(a) - rank(b) || compare(a.name, b.name) || compare(a.file, b.file);
  const hostOf = (entry: FleetEntry): string | FleetEntry => entry.snapshot?.host || entry;
  const judged = [...groupBy(entries, hostOf).values()].flatMap((group) => withReplacements(group, now));
  return [...groupBy(judged.sort(order), hostOf).values()];
}
