// A plan as lines for a person.
import type { Line } from '../model/actions.js';
import type { Host } from '../model/host.js';
import { shortPath } from '../model/paths.js';
import { commandLine, count, oneLine } from '../model/text.js';
import { diffOf } from './diff.js';
import type { Plan } from './plan.js';
import type { Orphan } from './situation.js';

const BLANK: Line = { text: '', tone: 'plain' };
export const LONGEST_LINE = 1000;

function once(lines: readonly Line[]): Line[] {
  return [...new Map(lines.map(({ text, tone }) => [text, { text: oneLine(text, LONGEST_LINE), tone }])).values()];
}

/** The groups that have any lines, with a blank line between them. */
export function paragraphs(...groups: readonly (readonly Line[])[]): Line[] {
  return groups.filter((group) => group.length > 0).flatMap((group, index) => (index > 0 ? [BLANK, ...group] : group));
}

export function summaryOf({ remarks }: Plan): string[] {
  return [...new Set(remarks.flatMap((remark) => (remark.kind === 'done' ? oneLine(remark.summary) : [])))];
}

export function reconnectOf({ remarks }: Plan): string[] {
  return [
    ...new Set(remarks.flatMap((remark) => (remark.kind === 'reconnect' ? oneLine(remark.text, LONGEST_LINE) : []))),
  ];
}

export function linesOf({ remarks }: Plan, kind: 'note' | 'left'): Line[] {
  const lines = once(remarks.flatMap((remark) => (remark.kind === kind ? remark.line : [])));
  return kind === 'left' && lines.length > 0 ? [{ text: 'Left as it is', tone: 'heading' }, ...lines] : lines;
}

export function describeOrphan({ situation }: Plan, { serverId, processes, memory }: Orphan): string {
  const name = situation.servers.find(({ id }) => id === serverId)?.name ?? serverId;
  const size = memory === null ? 'memory unknown' : `${Math.max(1, Math.round(memory / 2 ** 20))} MiB`;
  return oneLine(
    `orphan ${processes[0]?.pid} of ${name} (${count(processes.length, 'process', 'processes')}, ${size})`,
  );
}

function orphanLines(plan: Plan, orphan: Orphan): Line[] {
  const masker = plan.situation.servers.find(({ id }) => id === orphan.serverId)?.masker;
  return [
    { text: `End ${describeOrphan(plan, orphan)}`, tone: 'heading' },
    ...orphan.processes.map(({ pid, argv }): Line => {
      return { text: oneLine(`- ${pid} ${commandLine(masker?.args(argv) ?? [])}`), tone: 'removed' };
    }),
  ];
}

export function previewOf(plan: Plan, host: Host): Line[] {
  const { situation, changes, orphans } = plan;
  const show = (file: string): string => shortPath(file, host.home, situation.snapshot.projects[0]);
  const secrets = situation.servers.flatMap(({ entries }) => entries.flatMap((entry) => entry.secrets));
  return paragraphs(
    summaryOf(plan).map((text) => ({ text: `${text}.`, tone: 'plain' })),
    diffOf(changes, show, secrets),
    orphans.flatMap((orphan) => orphanLines(plan, orphan)),
    linesOf(plan, 'note'),
    linesOf(plan, 'left'),
  );
}
