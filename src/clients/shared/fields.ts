// Reading the fields that most clients' entries share.
import { isRecord, stringsOf, type UnknownRecord } from '../../model/record.js';
import type { ConfigIssue, WrittenLaunch } from '../adapter.js';

export type Mistake = Pick<ConfigIssue, 'message' | 'fix'>;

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

/** The usual `command`, `args`, `env` or `url`, `headers`, as far as they can be made out. */
export function writtenOf(raw: UnknownRecord, transport: WrittenLaunch['transport']): WrittenLaunch | undefined {
  if (transport !== 'stdio') {
    return typeof raw.url === 'string' ? { transport, url: raw.url, headers: stringTable(raw.headers) } : undefined;
  }
  const words = [raw.command, raw.args].flat().filter((word) => typeof word === 'string' || typeof word === 'number');
  return raw.command && words.length > 0
    ? { transport, words: words.map(String), env: stringTable(raw.env) }
    : undefined;
}
