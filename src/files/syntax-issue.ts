import type { FileIssue } from '../model/config-entry.js';
import { isRecord } from '../model/record.js';
import type { Document, Quirk } from './document.js';

type Advice = Pick<FileIssue, 'message' | 'fix'>;

const QUIRKS: Readonly<Record<Quirk['kind'], Advice>> = {
  bom: { message: 'byte-order mark', fix: 'Save it as UTF-8 without a byte-order mark.' },
  'utf-16': { message: 'saved as UTF-16', fix: 'Save it as UTF-8.' },
  comment: { message: 'comment', fix: 'Remove the comment.' },
  'trailing-comma': { message: 'trailing comma', fix: 'Remove the comma.' },
  empty: { message: 'the file is empty', fix: 'Restore it, or delete it.' },
};

/**
 * Why a reader refuses this file, if it does. `accepts` lists the quirks that it tolerates, and `consequence` is a
 * sentence for the user on what happens to a refused file.
 */
export function syntaxIssue(
  document: Document,
  accepts: readonly Quirk['kind'][],
  consequence: string,
): FileIssue | undefined {
  const issue = (at: { line?: number; column?: number }, { message, fix }: Advice): FileIssue => ({
    rule: 'config-unreadable',
    file: document.file,
    line: at.line,
    column: at.column,
    message: `${message}. ${consequence}`,
    fix,
  });
  const { fault, quirks, exists, value } = document;
  if (fault?.isOurLimit) {
    const message = `${fault.problem}. mcptether does not read this file, so what it sets is unknown.`;
    return {
      rule: 'config-unreadable',
      file: document.file,
      message,
      fix: 'Make it a smaller, simpler, regular file.',
    };
  }
  if (fault) {
    return issue(fault, {
      message: fault.problem,
      fix: fault.line ? 'Correct the syntax there.' : 'Make it a readable file.',
    });
  }
  const quirk = quirks.find(({ kind }) => !accepts.includes(kind));
  if (quirk) return issue(quirk, QUIRKS[quirk.kind]);
  if (exists && !isRecord(value)) return issue({ line: 1 }, { message: 'it is not an object', fix: 'Wrap it in { }.' });
  return undefined;
}
