import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { RecordWriter } from '../../src/files/records/writer.js';
import { HISTORY_STORE, streamOf } from '../../src/model/history.js';
import { CLI, ROOT } from '../support/scratch.js';

export const FAKE = join(ROOT, 'test/supervisor/servers/fake.mjs');
export const wrappedFake = (name, env) => ({
  command: process.execPath,
  args: [CLI, 'wrap', '--name', name, '--', process.execPath, FAKE],
  env,
});

export const historyFolder = (box) => box.path('~/.local/state/mcptether/history');
export const historyFiles = (box) =>
  existsSync(historyFolder(box)) ? readdirSync(historyFolder(box)).map((name) => join(historyFolder(box), name)) : [];
export const storedText = (box) => historyFiles(box).map(box.read).join('');

/** `mcptether log`, run in the home folder. */
export const log = (box, ...args) => box.mcptether(['log', ...args], { cwd: box.home, env: { TZ: 'UTC' } });

export async function logged(box, ...args) {
  const { code, stdout } = await log(box, '--json', ...args);
  expect(code).toBe(0);
  return stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}

let serial = 0;

/** An event of wrapper 1 of `hub`, in an agent that has ended. */
export const record = (at, kind, fields = {}) => ({
  at,
  id: `made-${++serial}`,
  kind,
  source: 'wrapper',
  severity: 'info',
  server: 'hub',
  serverId: null,
  message: kind,
  host: 'elsewhere',
  wrapper: '1-a',
  agentPid: 7,
  project: '/srv/api',
  ...fields,
});

export function store(host, records) {
  const writer = new RecordWriter(host, HISTORY_STORE);
  for (const { at, ...fields } of records) writer.append(streamOf(fields), at, fields);
  writer.pruneIfDue();
}
