// What the commands that run all day load. Their time is mostly that, and the benchmarks measure it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { register } from '../support/set-up.js';

/** A string that survives minifying, from each piece of code. */
const YAML_PARSER = 'YAMLParseError';
const ARGUMENT_PARSER = 'commander.unknownOption';
const FULL_ZOD = /"ZodObject"/;
const SNAPSHOT_SCHEMA = /estimatedContextTokens:\w+,calls:\w+,failures:/;

/** The text of each file of code that a run loads, from V8's coverage report. */
async function codeLoadedBy(box, args) {
  const folder = box.path('~/coverage');
  register(box, { user: { hub: { command: 'node', args: ['hub.js'] } } });
  await box.mcptether(args, { env: { NODE_V8_COVERAGE: folder } });
  return readdirSync(folder)
    .flatMap((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')).result)
    .filter(({ url }) => url.startsWith('file:'))
    .map(({ url }) => readFileSync(fileURLToPath(url), 'utf8'));
}

const has = (files, mark) => files.some((code) => code.match(mark));

test.each(['status', 'hook'])('%s loads a few files, and no parser or schema that it does not use', async (name) => {
  const files = await codeLoadedBy(scratch(), [name]);
  expect(files.length).toBeLessThanOrEqual(5);
  expect(has(files, ARGUMENT_PARSER)).toBe(false);
  expect(has(files, YAML_PARSER)).toBe(false);
  expect(has(files, SNAPSHOT_SCHEMA)).toBe(false);
  expect(has(files, FULL_ZOD)).toBe(false);
});

test('the argument parser is loaded only when there are arguments', async () => {
  expect(has(await codeLoadedBy(scratch(), []), ARGUMENT_PARSER)).toBe(false);
  expect(has(await codeLoadedBy(scratch(), ['--no-probe']), ARGUMENT_PARSER)).toBe(true);
});

test("check does not load the snapshot's schema", async () => {
  expect(has(await codeLoadedBy(scratch(), ['check', '--no-probe']), SNAPSHOT_SCHEMA)).toBe(false);
});

test('status loads the YAML parser once there is a subagent', async () => {
  const box = scratch();
  box.write('.claude/agents/reviewer.md', '---\nname: reviewer\ntools: [Read]\n---\n');
  expect(has(await codeLoadedBy(box, ['status']), YAML_PARSER)).toBe(true);
});

test("status loads the snapshot's schema to read a saved one", async () => {
  const box = scratch();
  const files = await codeLoadedBy(box, ['status', '--from', box.write('saved.json', {})]);
  expect(has(files, SNAPSHOT_SCHEMA)).toBe(true);
  expect(has(files, FULL_ZOD)).toBe(true);
});
