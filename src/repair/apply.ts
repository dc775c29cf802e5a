// Applying a confirmed plan: write the files, end the orphans, check the result and report it.
import type { RegisteredServer } from '../clients/discovery.js';
import type { Line, Reply } from '../model/actions.js';
import type { Host } from '../model/host.js';
import { messageOf, oneLine } from '../model/text.js';
import { endProcesses } from '../os/end-processes.js';
import { agentsToReconnect } from './advice.js';
import { type FileChange, changedEntries, changedPaths } from './change.js';
import { installPermanently } from './launcher.js';
import type { RepairPlan } from './plan.js';
import { remainingFindings } from './remaining.js';
import type { ReadRepairInput } from './input.js';
import { describeFileError, commit } from './store/commit.js';
import { deleteOldRecords, deleteRecord, type UndoRecord, type RecordedFile, saveRecord } from './store/records.js';
import {
  describeOrphan,
  MAX_LINE_LENGTH,
  linesOf,
  lossLines,
  paragraphs,
  reconnectLines,
  summaryLines,
} from './preview.js';

function recordedFileOf(change: FileChange): RecordedFile {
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

function repairedServers({ input, items }: RepairPlan): RegisteredServer[] {
  const ids = new Set(items.flatMap((item) => (item.kind === 'repair' ? (item.serverId ?? []) : [])));
  return input.servers.filter(({ id }) => ids.has(id));
}

function waitingAgentLines(plan: RepairPlan, host: Host): Line[] {
  const changed = repairedServers(plan).filter(({ name }) =>
    plan.changes.flatMap(changedEntries).some(({ path }) => path.at(-1) === name),
  );
  const lines = agentsToReconnect(changed, host.home).map(
    (text): Line => ({ text: oneLine(text, MAX_LINE_LENGTH), tone: 'plain' }),
  );
  return lines.length > 0 ? [{ text: 'Still to reconnect', tone: 'heading' }, ...lines] : [];
}

function recordedServers(plan: RepairPlan): UndoRecord['servers'] {
  return repairedServers(plan).flatMap(({ id, name, configs }) =>
    configs.map(({ adapter, project }) => ({ id, name, client: adapter.id, project })),
  );
}

/** Saves the undo record first, so that a repair that is killed halfway can be undone. A `Line` is an error. */
async function writeFiles(plan: RepairPlan, host: Host): Promise<'written' | 'outdated' | Line> {
  let record: string | undefined;
  try {
    for (const item of plan.items) if (item.kind === 'install') installPermanently(item.install);
    if (plan.changes.length === 0) return 'written';
    const written = await commit(host, plan.changes, {
      begin: (changes) => {
        const at = new Date(host.now()).toISOString();
        const about = {
          at,
          summary: summaryLines(plan),
          reconnect: reconnectLines(plan, 'undo'),
          servers: recordedServers(plan),
        };
        record = saveRecord(host.home, { ...about, files: changes.map(recordedFileOf) });
        return true;
      },
      end: (replaced) => {
        if (replaced === 'all') deleteOldRecords(host.home);
        if (replaced !== 'none' || !record) return;
        deleteRecord(record);
        record = undefined;
      },
    });
    return written ? 'written' : 'outdated';
  } catch (error) {
    const state = record
      ? 'Every file is whole; mcptether undo takes back the part that was made.'
      : 'No file was changed.';
    return { text: oneLine(`The repair failed: ${describeFileError(error, host)}. ${state}`), tone: 'error' };
  }
}

function endOrphans(plan: RepairPlan, host: Host): Promise<Line[]> {
  return Promise.all(
    plan.orphans.map(async (orphan): Promise<Line> => {
      const left = await endProcesses(host, orphan.processes);
      const what = describeOrphan(plan, orphan);
      if (left.length === 0) return { text: `✔ Ended ${what}.`, tone: 'good' };
      return { text: `Could not end ${what}: ${left.map(({ pid }) => pid).join(', ')} still running.`, tone: 'error' };
    }),
  );
}

/** The findings that outlive the repair. The files are already written, so a failed check is only a warning. */
async function remainingLines(plan: RepairPlan, readInput: ReadRepairInput): Promise<Line[]> {
  const warning = (text: string): Line => ({ text: oneLine(text, MAX_LINE_LENGTH), tone: 'warning' });
  try {
    const findings = remainingFindings(plan, await readInput());
    const lines = findings.map(({ server, message }) => warning(`${server}: ${message}`));
    return lines.length > 0 ? [{ text: 'Still found', tone: 'heading' }, ...lines] : [];
  } catch (error) {
    return [warning(`The result could not be checked: ${messageOf(error)}. Run mcptether check.`)];
  }
}

/** A terminal still shows these in the preview. They are repeated there only for a failure, which sets the exit code. */
function skippedLines(plan: RepairPlan): Line[] {
  const lines = linesOf(plan, 'skipped');
  return plan.options.asked === 'monitor' || lines.some(({ tone }) => tone === 'error') ? lines : [];
}

/** Resolves to undefined, having written nothing, if a file changed after the plan was made. The caller plans again. */
export async function applyPlan(plan: RepairPlan, host: Host, readInput: ReadRepairInput): Promise<Reply | undefined> {
  const outcome = await writeFiles(plan, host);
  if (outcome === 'outdated') return undefined;
  if (outcome !== 'written') return { kind: 'report', title: 'Not repaired', lines: [outcome] };
  const done = summaryLines(plan).map((text): Line => ({ text: `✔ ${text}.`, tone: 'good' }));
  const next = reconnectLines(plan, 'repair').map((text): Line => ({ text, tone: 'plain' }));
  if (plan.changes.length > 0) next.push({ text: 'mcptether undo takes the changes to files back.', tone: 'dim' });
  const ended = await endOrphans(plan, host);
  const remaining = await remainingLines(plan, readInput);
  const lines = paragraphs(
    [...done, ...ended],
    lossLines(plan),
    remaining,
    waitingAgentLines(plan, host),
    next,
    skippedLines(plan),
  );
  const isRepaired = remaining.length === 0 && ended.every(({ tone }) => tone === 'good');
  return { kind: 'report', title: isRepaired ? 'Repaired' : 'Changed, with more to do', lines };
}
