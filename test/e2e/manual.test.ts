// The manual says what the code does. The keys are checked in test/ui.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createRegistry } from '../../src/reports/metrics.js';
import { COMMANDS } from '../../src/commands/command-list.js';
import { FailureHandler } from '../../src/commands/failure.js';
import { createProgram } from '../../src/commands/program.js';
import { CAUSES } from '../../src/model/cause.js';
import { RULES } from '../../src/model/rules.js';
import { Monitor } from '../../src/monitor/monitor.js';
import { settingsSchema } from '../../src/files/settings/schema.js';
import { CLI, ROOT, scratch } from '../support/scratch.js';
import { monitorOptions } from '../support/set-up.js';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const absentFrom = (text, words) =>
  words.filter((word) => !new RegExp(`\`${word.replace('$', '\\$')}[\` ]`).test(text));

test('every rule is under its step with its severity, and no other is', () => {
  const sections = read('docs/reference/rules.md')
    .split(/^## /m)
    .filter((section) => /^\d/.test(section));
  const rows = sections.flatMap((section) =>
    [...section.matchAll(/^\| `([\w-]+)` +\| (error|warning|info)(\\\*)? /gm)].map(([, rule, severity, star]) => [
      rule,
      { step: Number(section[0]), severity, production: star && true },
    ]),
  );
  expect(Object.fromEntries(rows)).toEqual(RULES);
});

test('every cause, command, flag, setting and metric is in its page', async () => {
  const program = await createProgram(
    COMMANDS.map(({ name }) => name),
    new FailureHandler(),
  );
  const flags = [program, ...program.commands]
    .flatMap(({ options }) => options.map(({ long }) => long))
    .filter((flag) => flag !== '--version');
  const { properties } = JSON.parse(readFileSync(join(dirname(CLI), 'settings.schema.json'), 'utf8'));
  const metrics = createRegistry(new Monitor(monitorOptions(scratch()))).getMetricsAsArray();
  expect([
    ...absentFrom(read('docs/reference/rules.md'), CAUSES),
    ...absentFrom(
      read('docs/reference/commands.md'),
      program.commands.map((command) => `mcptether ${command.name()}`),
    ),
    ...absentFrom(read('docs/reference/commands.md') + read('docs/reference/repairs.md'), flags),
    ...absentFrom(
      read('docs/reference/settings.md'),
      Object.keys({ ...properties, ...properties.servers.additionalProperties.properties }),
    ),
    ...absentFrom(
      read('docs/guides/fleet.md'),
      metrics.map(({ name }) => name),
    ),
  ]).toEqual([]);
});

test('the examples of settings are valid, and so is a file of the first format', () => {
  const examples = ['docs/reference/settings.md', 'docs/reference/whitelists.md'].map(
    (page) => /```json\n([^]*?)```/.exec(read(page))[1],
  );
  for (const example of [...examples, read('test/e2e/stored/settings-1.json')]) {
    expect(settingsSchema.parse(JSON.parse(example))).toEqual(JSON.parse(example));
  }
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const broken = [...read(page).matchAll(/\]\(([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    const headings = anchor ? read(target).match(/^#+ .*/gm) : [];
    return (
      anchor && !headings.some((heading) => heading.replace(/^#+ /, '').toLowerCase().replaceAll(' ', '-') === anchor)
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
