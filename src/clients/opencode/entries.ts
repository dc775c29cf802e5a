// How OpenCode reads one entry. Each file is checked alone, before any merging.
import { dirname, isAbsolute, resolve } from 'node:path';
import type { ConfigIssue, WrittenLaunch } from '../../model/config-entry.js';
import { isRecord, stringsOf, type UnknownRecord, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { readEntry } from '../shared/config-file.js';
import {
  type FieldReader,
  ignoredSwitchIssue,
  type Mistake,
  NO_URL,
  suspectIssue,
  tableMistake,
  writtenLaunch,
} from '../shared/fields.js';
import type { LaunchDialect } from '../shared/invocation.js';
import type { EntryReader, Layer } from '../shared/layers.js';
import { withConnectLimit } from '../shared/limits.js';
import { expandHome, isProjectFile, startFolder } from '../shared/user-folders.js';
import { accepts } from './accepts.js';
import { TITLE } from './sources.js';

export function findMistake(raw: UnknownRecord): Mistake | undefined {
  if (typeof (raw.enabled ?? true) !== 'boolean')
    return { message: '"enabled" is not true or false', fix: 'Write it without quotes.' };
  if (raw.type === 'remote') return typeof raw.url === 'string' ? tableMistake(raw, 'headers') : NO_URL;
  if (raw.type !== 'local') {
    const message = raw.type === undefined ? 'it has no "type"' : 'its "type" is unknown';
    const fix = raw.url
      ? 'Write "type": "remote".'
      : 'Write "type": "local", and "command" as a list with the arguments.';
    return { message, fix };
  }
  if (!Array.isArray(raw.command) || stringsOf(raw.command).length < Math.max(1, raw.command.length)) {
    const message = raw.command === undefined ? 'it has no "command"' : '"command" is not a list of strings';
    return { message, fix: 'Write "command": ["program", "argument", …].' };
  }
  return tableMistake(raw, 'environment');
}

/** OpenCode accepts a malformed entry that has `enabled`: it keeps that field and silently drops the others. */
export function keepsOnlyEnabled(raw: UnknownRecord): boolean {
  return typeof raw.enabled === 'boolean' && findMistake(raw) !== undefined;
}

export function openCodeLaunch(raw: UnknownRecord): WrittenLaunch | undefined {
  if (raw.type === 'remote' || raw.command === undefined) return writtenLaunch(raw, 'http');
  return writtenLaunch({ command: raw.command, env: raw.environment }, 'stdio');
}

const readFields: FieldReader = (raw) => ({
  written: openCodeLaunch(raw),
  mistake: findMistake(raw),
  issues: [
    ...(raw.env ? [suspectIssue('OpenCode ignores "env".', 'Rename it to "environment".')] : []),
    ...(raw.args ? [suspectIssue('OpenCode ignores "args".', 'Move the arguments into the "command" list.')] : []),
    ...(raw.disabled === true && raw.enabled !== false
      ? [ignoredSwitchIssue(TITLE, '"disabled": true', 'Write "enabled": false.')]
      : []),
  ],
});

export function entryReader(query: ConfigQuery, layers: readonly Layer[]): EntryReader {
  const { host, files, project } = query;
  return (layer, name, value) => {
    const contents: string[] = [];
    const missing: ConfigIssue[] = [];
    let readsProject = false;
    // A `{file:…}` path is relative to the config that contains it, which for a merged entry may be a lower layer.
    const include = (reference: string, path: string): string => {
      const holds = ({ document, path: keys }: Layer): boolean =>
        JSON.stringify(valueAt(document.value, ...keys, name) ?? '').includes(reference);
      const owner = layers.slice(Math.max(0, layers.indexOf(layer))).find(holds) ?? layer;
      const folder = isAbsolute(owner.document.file) ? dirname(owner.document.file) : project;
      const file = resolve(folder, expandHome(path, host.home));
      const isProjectsChoice = owner.scope === 'project' || owner.fromProject === true || isProjectFile(query, file);
      readsProject ||= isProjectsChoice;
      if (isProjectsChoice && !query.trustProject) return reference;
      const text = files.text(file)?.trim();
      if (text === undefined) {
        const message = `${reference} cannot be read. OpenCode does not start without it.`;
        missing.push({ rule: 'entry-invalid', message, fix: 'Create the file, or correct the path.' });
      } else contents.push(text);
      return text ?? reference;
    };
    const expand: LaunchDialect['expand'] = (text, lookup) =>
      text
        .replace(/(?<!\$)\{env:([^{}]+)\}/g, (_, key: string) => lookup(key) ?? '')
        .replace(/\{file:([^{}]+)\}/g, include);
    const given = isRecord(value) ? value.cwd : undefined;
    const start = startFolder(typeof given === 'string' && expand(given, (key) => host.env[key], 'args'), project);
    const entry = readEntry(layer, name, value, readFields, {
      title: TITLE,
      variables: host.env,
      expand,
      // `${env:NAME}` becomes the value with a `$` in front.
      mangle: (text, lookup) => text.replace(/(?<=\$)\{env:([^{}]+)\}/g, (_, key: string) => lookup(key, true) ?? ''),
      formatReference: (key) => `{env:${key}}`,
      inherited: { ...host.env, OPENCODE: '1' },
      cwd: start.cwd,
      refusal: 'does not start with this entry',
    });
    const isBroken = missing.length > 0 && entry.state === 'active';
    return {
      ...entry,
      ...(isBroken && { state: 'invalid', reason: 'a file that it includes is missing', issues: missing }),
      limits: withConnectLimit(accepts.limits, valueAt(value, 'timeout')),
      secrets: [...entry.secrets, ...contents],
      fromProject: entry.fromProject || start.fromProject || readsProject,
    };
  };
}
