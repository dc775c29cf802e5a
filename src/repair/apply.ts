// Carrying out a plan that has been confirmed.
import type { Line, Reply } from '../model/actions.js';
import type { Host } from '../model/host.js';
import { messageOf, oneLine } from '../model/text.js';
import { endProcesses } from '../os/end-processes.js';
import { type Change, changedEntries, changedPaths } from './change.js';
import { makeCopy } from './launcher.js';
import type { Plan } from './plan.js';
import { remainingFindings } from './remaining.js';
import type { Look } from './situation.js';
import { causeOf, commit } from './store/commit.js';
import { dropOldRecords, dropRecord, type Recorded, type RecordedFile, saveRecord } from './store/records.js';
import { describeOrphan, LONGEST_LINE, linesOf, paragraphs, reconnectOf, summaryOf } from './wording.js';

function recordOf(change: Change): RecordedFile {
  const { file, target, syntax, before, after = Buffer.alloc(0), edits } = change;
  return {
    file,
    target,
    syntax: syntax?.name ?? 'text',
    existed: before !== undefined,
    entries: changedEntries(change).map(({ path }) => [...path]),
    changed: changedPaths(edits).map((path) => [...path]),
    before,
    after,
  };
}

function repairedServers({ situation, remarks }: Plan): Recorded['servers'] {
  const ids = new Set(remarks.flatMap((remark) => (remark.kind === 'done' ? remark.serverId : [])));
  return situation.servers
    .filter(({ id }) => ids.has(id))
    .flatMap(({ id, name, configs }) =>
      configs.map(({ adapter, project }) => ({ id, name, client: adapter.id, project })),
    );
}

async function writeFiles(plan: Plan, host: Host): Promise<'written' | 'outdated' | Line> {
  let record: string | undefined;
  try {
    for (const remark of plan.remarks) if (remark.kind === 'copy') makeCopy(remark.copy);
    if (plan.changes.length === 0) return 'written';
    const written = await commit(host, plan.changes, {
      begin: (changes) => {
        const at = new Date(host.now()).toISOString();
        const about = { at, summary: summaryOf(plan), reconnect: reconnectOf(plan), servers: repairedServers(plan) };
        record = saveRecord(host.home, { ...about, files: changes.map(recordOf) });
        return true;
      },
      end: (replaced) => {
        if (replaced === 'all') dropOldRecords(host.home);
        if (replaced !== 'none' || !record) return;
        dropRecord(record);
        record = undefined;
      },
    });
    return written ? 'written' : 'outdated';
  } catch (error) {
    const state = record
      ? 'Every file is whole; mcptether undo takes back the part that was made.'
      : 'No file was changed.';
    return { text: oneLine(`The repair failed: ${causeOf(error, host)}. ${state}`), tone: 'error' };
  }
}

function endOrphans(plan: Plan, host: Host): Promise<Line[]> {
  return Promise.all(
    plan.orphans.map(async (orphan): Promise<Line> => {
      const left = await endProcesses(host, orphan.processes);
      const what = describeOrphan(plan, orphan);
      if (left.length === 0) return { text: `✔ Ended ${what}.`, tone: 'good' };
      return { text: `Could not end ${what}: ${left.map(({ pid }) => pid).join(', ')} still running.`, tone: 'error' };
    }),
  );
}

/** The change has been made by now, so a look that fails must not hide its report. */
async function stillFound(plan: Plan, look: Look): Promise<Line[]> {
  const warning = (text: string): Line => ({ text: oneLine(text, LONGEST_LINE), tone: 'warning' });
  try {
    const findings = remainingFindings(plan, await look());
    const lines = findings.map(({ server, message }) => warning(`${server}: ${message}`));
    return lines.length > 0 ? [{ text: 'Still found', tone: 'heading' }, ...lines] : [];
  } catch (error) {
    return [warning(`The result could not be checked: ${messageOf(error)}. Run mcptether check.`)];
  }
}

/** Undefined, with nothing done, when a file has moved on and the plan must be made again. */
export async function applyPlan(plan: Plan, host: Host, look: Look): Promise<Reply | undefined> {
  const outcome = await writeFiles(plan, host);
  if (outcome === 'outdated') return undefined;
  if (outcome !== 'written') return { kind: 'report', title: 'Not repaired', lines: [outcome] };
  const done = summaryOf(plan).map((text): Line => ({ text: `✔ ${text}.`, tone: 'good' }));
  const next = reconnectOf(plan).map((text): Line => ({ text, tone: 'plain' }));
  if (plan.changes.length > 0) next.push({ text: 'mcptether undo takes the changes to files back.', tone: 'dim' });
  const ended = await endOrphans(plan, host);
  const remaining = await stillFound(plan, look);
  const lines = paragraphs([...done, ...ended], remaining, next, linesOf(plan, 'left'));
  const mended = remaining.length === 0 && ended.every(({ tone }) => tone === 'good');
  return { kind: 'report', title: mended ? 'Repaired' : 'Changed, with more to do', lines };
}
