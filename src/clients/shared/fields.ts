// Reads and checks the fields that most clients' entries have in common.
import type { ConfigIssue, WrittenLaunch } from '../../model/config-entry.js';
import { isRecord, stringsOf, type UnknownRecord, valueAt } from '../../model/record.js';

/** Why a client refuses an entry, and how to correct it. */
export type Mistake = Pick<ConfigIssue, 'message' | 'fix'>;

/** How a client reads one entry's fields: what it would run, and the mistake that makes it skip the entry. */
export type FieldReader = (raw: UnknownRecord) => {
  readonly written?: WrittenLaunch;
  readonly mistake?: Mistake;
  readonly issues?: readonly ConfigIssue[];
};

export const NO_URL: Mistake = { message: 'it has no "url"', fix: 'Add the address of the server.' };
export const UNKNOWN_TYPE: Mistake = { message: 'its "type" is unknown', fix: 'Use "stdio", "http" or "sse".' };

/** A table of variables or headers. Numbers and booleans become text, so that a rejected entry can still be shown. */
export function stringTable(value: unknown): Record<string, string> {
  if (!isRecord(value)) return {};
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) =>
      typeof item === 'string' || typeof item === 'number' || typeof item === 'boolean' ? [[key, String(item)]] : [],
    ),
  );
}

export function tableMistake(raw: UnknownRecord, field: string): Mistake | undefined {
  const table = raw[field];
  if (table === undefined) return undefined;
  if (!isRecord(table)) return { message: `"${field}" is not an object`, fix: 'Write it as names with text values.' };
  const [key, value] = Object.entries(table).find(([, item]) => typeof item !== 'string') ?? [];
  if (key === undefined) return undefined;
  const kind = typeof value === 'object' ? 'not text' : `a ${typeof value}`;
  return { message: `${field}.${key} is ${kind}`, fix: 'Put the value in double quotes.' };
}

export function commandMistake(raw: UnknownRecord): Mistake | undefined {
  if (Array.isArray(raw.command)) {
    return { message: '"command" is a list', fix: 'Put the program in "command" and the rest in "args".' };
  }
  if (typeof raw.command !== 'string' || raw.command === '') {
    return { message: 'it has no "command"', fix: 'Add the program to run, or a "url" for a remote server.' };
  }
  if (raw.args !== undefined && (!Array.isArray(raw.args) || stringsOf(raw.args).length < raw.args.length)) {
    return { message: '"args" is not a list of strings', fix: 'Write each argument in double quotes, inside [ ].' };
  }
  return undefined;
}

/** The launch as written in `command`, `args` and `env`, or in `url` and `headers`, even if they are malformed. */
export function writtenLaunch(raw: UnknownRecord, transport: WrittenLaunch['transport']): WrittenLaunch | undefined {
  if (transport !== 'stdio') {
    return typeof raw.url === 'string' ? { transport, url: raw.url, headers: stringTable(raw.headers) } : undefined;
  }
  const words = [raw.command, raw.args].flat().filter((word) => typeof word === 'string' || typeof word === 'number');
  return raw.command && words.length > 0
    ? { transport, words: words.map(String), env: stringTable(raw.env) }
    : undefined;
}

function transportOf(raw: UnknownRecord): WrittenLaunch['transport'] {
  if (raw.type === 'sse') return 'sse';
  if (raw.type === 'stdio' || raw.type === 'local') return 'stdio';
  return raw.type === 'http' || (raw.url !== undefined && raw.command === undefined) ? 'http' : 'stdio';
}

/** Reads and checks the usual fields of an entry whose transport is known. */
export function readFieldsAs(raw: UnknownRecord, transport: WrittenLaunch['transport']): ReturnType<FieldReader> {
  const written = writtenLaunch(raw, transport);
  if (transport === 'stdio') return { written, mistake: commandMistake(raw) ?? tableMistake(raw, 'env') };
  return { written, mistake: written ? tableMistake(raw, 'headers') : NO_URL };
}

/** For the clients that need no `type`: an entry with a `url` and no `command` is remote. */
export const readCommonFields: FieldReader = (raw) => readFieldsAs(raw, transportOf(raw));

export function suspectIssue(message: string, fix: string, severity?: ConfigIssue['severity']): ConfigIssue {
  return { rule: 'entry-suspect', severity, message, fix };
}

/**
 * For a client whose validation is unconfirmed: a malformed entry that still names a command or URL gets a warning and
 * stays active.
 */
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

/** For an entry that is switched off in another client's syntax, which this client ignores. */
export function ignoredSwitchIssue(title: string, written: string, fix: string): ConfigIssue {
  return suspectIssue(`${title} ignores ${written}, so this server still runs.`, fix, 'info');
}

/** Whether servers stand at the top level of a file, with no `mcpServers` key around them. */
export function hasTopLevelServers(value: unknown): boolean {
  return Object.values(value ?? {}).some((one) => valueAt(one, 'command') ?? valueAt(one, 'url'));
}
