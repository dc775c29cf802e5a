// The fields of the clients that tell a remote entry from a local one by its `url`.
import type { UnknownRecord } from '../../model/record.js';
import type { ConfigIssue, WrittenLaunch } from '../adapter.js';
import type { FieldReader } from './config-file.js';
import { commandMistake, type Mistake, tableMistake, writtenOf } from './fields.js';

export const NO_URL: Mistake = { message: 'it has no "url"', fix: 'Add the address of the server.' };

function transportOf(raw: UnknownRecord): WrittenLaunch['transport'] {
  if (raw.type === 'sse') return 'sse';
  if (raw.type === 'stdio' || raw.type === 'local') return 'stdio';
  return raw.type === 'http' || (raw.url !== undefined && raw.command === undefined) ? 'http' : 'stdio';
}

export const readCommonFields: FieldReader = (raw) => {
  const transport = transportOf(raw);
  const written = writtenOf(raw, transport);
  if (transport === 'stdio') return { written, mistake: commandMistake(raw) ?? tableMistake(raw, 'env') };
  return { written, mistake: written ? tableMistake(raw, 'headers') : NO_URL };
};

export function suspectIssue(message: string, fix: string, severity?: ConfigIssue['severity']): ConfigIssue {
  return { rule: 'entry-suspect', severity, message, fix };
}

/** For a client that we could not try: an entry that still says what to run is doubted, not struck out. */
export function mistakesAsWarnings(title: string, readFields: FieldReader): FieldReader {
  return (raw) => {
    const { written, mistake, issues = [] } = readFields(raw);
    if (!written || !mistake) return { written, mistake, issues };
    return {
      written,
      issues: [...issues, suspectIssue(`${title} may skip this entry: ${mistake.message}.`, mistake.fix)],
    };
  };
}

/** Another client's off switch. */
export function ignoredSwitchIssue(title: string, written: string, fix: string): ConfigIssue {
  return suspectIssue(`${title} ignores ${written}, so this server still runs.`, fix, 'info');
}
