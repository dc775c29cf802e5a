// Undoing the latest repair, without discarding anything that was written to its files afterwards.
import { existsSync } from 'node:fs';
import { applyPatch, structuredPatch } from 'diff';
import { fileIdentity, isSameFile, resolveLinks } from '../files/identity.js';
import type { Line, Reply } from '../model/actions.js';
import type { Host } from '../model/host.js';
import { shortPath } from '../model/paths.js';
import { valueAt } from '../model/record.js';
import { oneLine } from '../model/text.js';
import { type FileChange, editBytes, fingerprint, loadSyntaxes, isValidInEncoding, textOf, valueOf } from './change.js';
import { renderDiff } from './diff.js';
import { type ValueEdit, type SyntaxEditor, sameValue, startsWith } from './edit/syntax.js';
import { RefusalError } from './refusal-error.js';
import { ANY_REPAIR, whyFilteredOut, type UndoFilter } from './undo-filter.js';
import { describeFileError, commit, KEEPS_CHANGING, MAX_ATTEMPTS } from './store/commit.js';
import { deleteRecord, latestRecord, type UndoRecord, type RecordedFile, readRecord } from './store/records.js';
import { encodeLike, isWritable, readBytes, sameBytes } from './store/file-bytes.js';
import { MAX_LINE_LENGTH, paragraphs } from './preview.js';

type UndoPlan = {
  readonly folder: string;
  readonly record: UndoRecord;
  readonly changes: readonly FileChange[];
  readonly filter: UndoFilter;
};

/**
 * The edits that restore the old values. Refuses if a value was edited after the repair; skips one that is already
 * restored.
 */
function reverseEdits(
  { changed, entries, before, after }: RecordedFile,
  now: Buffer,
  syntax: SyntaxEditor,
): ValueEdit[] {
  const [valueBefore, valueAfter, current] = [before, after, now].map((bytes) => valueOf(bytes, syntax));
  if (current === undefined) throw new RefusalError('no longer parses');
  return changed.flatMap((path): ValueEdit[] => {
    const value = valueAt(valueBefore, ...path);
    if (sameValue(valueAt(current, ...path), value)) return [];
    if (!sameValue(valueAt(current, ...path), valueAt(valueAfter, ...path))) {
      const entry = entries.find((one) => startsWith(path, one)) ?? path;
      throw new RefusalError(`has had a later edit to ${path.slice(entry.length - 1).join('.')}`);
    }
    return [value === undefined ? { kind: 'remove', path } : { kind: 'set', path, value }];
  });
}

function reverseText({ before, after }: RecordedFile, now: Buffer): Buffer {
  const patch = structuredPatch('', '', textOf(after), textOf(before), '', '', { context: 1 });
  const text = applyPatch(textOf(now), patch, { autoConvertLineEndings: false });
  if (text === false) throw new RefusalError('has had a later edit at the same place');
  return encodeLike(now, text);
}

/**
 * The real files to restore: the one that was repaired, even if the symbolic link to it has changed since, and any
 * identical file that has replaced that link.
 */
function targetsOf({ file, target = file, after }: RecordedFile): string[] {
  if (!existsSync(target) || isSameFile(file, target)) return [resolveLinks(file)];
  return [target, ...(sameBytes(readBytes(file), after) ? [file] : [])].map((path) => resolveLinks(path));
}

function reverse(file: RecordedFile, target: string, syntax: SyntaxEditor | undefined): FileChange[] {
  const now = readBytes(target);
  if (sameBytes(now, file.before)) return [];
  if (!now) throw new RefusalError('has been deleted');
  const edits = syntax ? reverseEdits(file, now, syntax) : [];
  const isUntouched = now.equals(file.after);
  if (syntax && edits.length === 0 && !isUntouched) return [];
  if (!isWritable(target)) throw new RefusalError('is read-only');
  if (!isValidInEncoding(now)) throw new RefusalError('has bytes that are not valid in its encoding');
  const reverted = (): Buffer => (syntax ? editBytes(now, syntax, edits) : reverseText(file, now));
  const after = isUntouched ? file.before : reverted();
  return [{ file: file.file, target, before: now, after, syntax, edits, entries: file.entries }];
}

function refused(host: Host, folder: string, why: string): Reply {
  const where = shortPath(folder, host.home);
  const lines: Line[] = [
    { text: oneLine(`The last repair cannot be undone: ${why}. No file was changed.`), tone: 'error' },
    { text: `Its backups are in ${where}. Delete that folder to reach the repairs before it.`, tone: 'plain' },
  ];
  return { kind: 'report', title: 'Not undone', lines };
}

/** Only the latest repair can be undone, since a later one may depend on an earlier one. */
function filteredOut({ summary }: UndoRecord, why: string): Reply {
  const lines: Line[] = [
    { text: oneLine(`Only the last repair can be undone, and ${why}. No file was changed.`), tone: 'error' },
    ...summary.map((text): Line => ({ text: oneLine(`It was: ${text}.`), tone: 'plain' })),
  ];
  return { kind: 'report', title: 'Not undone', lines };
}

async function planUndo(host: Host, filter: UndoFilter): Promise<UndoPlan | Reply> {
  const folder = latestRecord(host.home);
  if (!folder) return { kind: 'notice', text: 'There is no repair to undo.', tone: 'plain' };
  let currentFile = '';
  try {
    const record = readRecord(folder);
    const outside = whyFilteredOut(record, filter, host);
    if (outside) return filteredOut(record, outside);
    const syntaxOf = await loadSyntaxes(record.files.map(({ file }) => file));
    const changes = record.files.flatMap((file) => {
      currentFile = `${shortPath(file.file, host.home, host.cwd)} `;
      const syntax = file.syntax === 'text' ? undefined : syntaxOf(file.file);
      return targetsOf(file).flatMap((target) => reverse(file, target, syntax));
    });
    if (new Set(changes.map(({ target }) => fileIdentity(target))).size < changes.length) {
      return refused(host, folder, 'two of its files have since become one');
    }
    return { folder, record, changes, filter };
  } catch (error) {
    return refused(
      host,
      folder,
      error instanceof RefusalError ? currentFile + error.message : describeFileError(error, host),
    );
  }
}

const effectOf = ({ folder, changes }: UndoPlan): string => JSON.stringify([folder, changes.map(fingerprint)]);

/** Time has passed since the preview, so the undo is planned again. If it differs, the user is asked again. */
async function applyConfirmed(host: Host, shown: UndoPlan): Promise<Reply> {
  for (let tries = 0; tries < MAX_ATTEMPTS; tries += 1) {
    const now = await planUndo(host, shown.filter);
    if ('kind' in now) return now;
    if (effectOf(now) !== effectOf(shown)) return question(host, now);
    const { folder, record, changes } = now;
    try {
      const written = await commit(host, changes, {
        begin: () => latestRecord(host.home) === folder,
        end: (replaced) => {
          if (replaced === 'all') deleteRecord(folder);
        },
      });
      if (!written) continue;
    } catch (error) {
      const text = oneLine(
        `The undo failed: ${describeFileError(error, host)}. Every file is whole, and undo can be run again.`,
      );
      return { kind: 'report', title: 'Not undone', lines: [{ text, tone: 'error' }] };
    }
    const lines = paragraphs(
      record.summary.map((text) => ({ text: oneLine(`✔ Taken back: ${text}.`), tone: 'good' })),
      record.reconnect.map((text) => ({ text: oneLine(text, MAX_LINE_LENGTH), tone: 'plain' })),
    );
    return { kind: 'report', title: 'Undone', lines };
  }
  return KEEPS_CHANGING;
}

function question(host: Host, plan: UndoPlan): Reply {
  const { record, changes } = plan;
  const alreadyUndone: Line = { text: 'The files no longer have this repair, so only its record goes.', tone: 'dim' };
  const lines = paragraphs(
    record.summary.map((text) => ({ text: oneLine(`Take back: ${text}.`), tone: 'plain' })),
    changes.length > 0 ? renderDiff(changes, (file) => shortPath(file, host.home, host.cwd), []) : [alreadyUndone],
  );
  const title = `Undo the repair of ${record.at.slice(0, 16).replace('T', ' ')} UTC`;
  return { kind: 'question', title, lines, choices: [{ label: 'Undo', run: () => applyConfirmed(host, plan) }] };
}

export async function proposeUndo(host: Host, filter: UndoFilter = ANY_REPAIR): Promise<Reply> {
  const plan = await planUndo(host, filter);
  return 'kind' in plan ? plan : question(host, plan);
}
