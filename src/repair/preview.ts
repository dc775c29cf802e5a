// The text of a plan, for its preview and for the report afterwards.
import type { Line } from '../model/actions.js';
import type { Host } from '../model/host.js';
import { shortPath } from '../model/paths.js';
import { commandLine, count, oneLine } from '../model/text.js';
import { renderDiff } from './diff.js';
import type { RepairPlan } from './plan.js';
import type { Orphan } from './input.js';

const BLANK: Line = { text: '', tone: 'plain' };
export const MAX_LINE_LENGTH = 1000;

function uniqueLines(lines: readonly Line[]): Line[] {
  return [...new Map(lines.map(({ text, tone }) => [text, { text: oneLine(text, MAX_LINE_LENGTH), tone }])).values()];
}

/** The groups that have any lines, with a blank line between them. */
export function paragraphs(...groups: readonly (readonly Line[])[]): Line[] {
  return groups.filter((group) => group.length > 0).flatMap((group, index) => (index > 0 ? [BLANK, ...group] : group));
}

export function summaryLines({ items }: RepairPlan): string[] {
  return [...new Set(items.flatMap((item) => (item.kind === 'repair' ? oneLine(item.summary) : [])))];
}

export function reconnectLines({ items }: RepairPlan, after: 'repair' | 'undo'): string[] {
  const texts = items.flatMap((item) =>
    item.kind === 'reconnect' ? ((after === 'undo' ? item.afterUndo : undefined) ?? item.text) : [],
  );
  return [...new Set(texts.map((text) => oneLine(text, MAX_LINE_LENGTH)))];
}

export function lossLines({ items }: RepairPlan): Line[] {
  return uniqueLines(items.flatMap((item) => (item.kind === 'loss' ? { text: item.text, tone: 'warning' } : [])));
}

export function linesOf({ items }: RepairPlan, kind: 'note' | 'skipped'): Line[] {
  const lines = uniqueLines(items.flatMap((item) => (item.kind === kind ? item.line : [])));
  return kind === 'skipped' && lines.length > 0 ? [{ text: 'Left as it is', tone: 'heading' }, ...lines] : lines;
}

export function describeOrphan({ input }: RepairPlan, { serverId, processes, memory }: Orphan): string {
  const name = input.servers.find(({ id }) => id === serverId)?.name ?? serverId;
  const size = memory === null ? 'memory unknown' : `${Math.max(1, Math.round(memory / 2 ** 20))} MiB`;
  return oneLine(
    `orphan ${processes[0]?.pid} of ${name} (${count(processes.length, 'process', 'processes')}, ${size})`,
  );
}

function orphanLines(plan: RepairPlan, orphan: Orphan): Line[] {
  const masker = plan.input.servers.find(({ id }) => id === orphan.serverId)?.masker;
  return [
    { text: `End ${describeOrphan(plan, orphan)}`, tone: 'heading' },
    ...orphan.processes.map(({ pid, argv }): Line => {
      // `ps` splits an argument such as `Authorization: Bearer …`, whose secret shows only in the whole line.
      const line = masker?.text(commandLine(masker.args(argv))) ?? '';
      return { text: oneLine(`- ${pid} ${line}`), tone: 'removed' };
    }),
  ];
}

export function renderPreview(plan: RepairPlan, host: Host): Line[] {
  const { input, changes, orphans } = plan;
  const displayPath = (file: string): string => shortPath(file, host.home, input.snapshot.projects[0]);
  const secrets = input.servers.flatMap(({ entries }) => entries.flatMap((entry) => entry.secrets));
  return paragraphs(
    summaryLines(plan).map((text) => ({ text: `${text}.`, tone: 'plain' })),
    lossLines(plan),
    renderDiff(changes, displayPath, secrets),
    orphans.flatMap((orphan) => orphanLines(plan, orphan)),
    linesOf(plan, 'note'),
    linesOf(plan, 'skipped'),
  );
}
