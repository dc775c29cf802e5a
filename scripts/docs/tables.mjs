// The blocks that restate one table of the program each.
import { toJSONSchema } from 'zod';
import { settingsSchema } from '../../src/files/settings/schema.js';
import { RULE_NAMES, RULES, STEPS } from '../../src/model/rules.js';
import { createRegistry } from '../../src/reports/metrics.js';
import { DOUBTS } from '../../src/rules/connections/doubts.js';
import { ASLEEP, ENTRIES, MARKS, STATES } from '../../src/ui/badges.js';
import { KEYS } from '../../src/ui/keys.js';
import { PROBLEMS } from '../../src/ui/state/summary.js';
import { code, codes, paragraphs, table, withCode } from './markdown.mjs';

export function ruleTable() {
  const rows = STEPS.flatMap(({ step, label }) =>
    RULE_NAMES.filter((rule) => RULES[rule].step === step).map((rule) => [
      `${step} ${label}`,
      `[${code(rule)}](#${rule})`,
      `${RULES[rule].severity}${RULES[rule].production ? '; error in production' : ''}`,
      PROBLEMS[rule] ?? rule.replaceAll('-', ' '),
    ]),
  );
  return table(['Step', 'Rule', 'Severity', 'In the monitor'], rows);
}

function valueOf({ type, anyOf, enum: choices }) {
  if (choices) return choices.map(code).join(' or ');
  return anyOf ? 'list' : ({ boolean: '`true` or `false`' }[type] ?? type);
}

export function settingTables() {
  const { properties } = toJSONSchema(settingsSchema);
  const rows = (fields) =>
    Object.entries(fields)
      .filter(([, field]) => field.description)
      .map(([name, field]) => [
        code(name),
        valueOf(field),
        // The page says once what a list is.
        withCode(field.description.replace(': a list, or FILE[#NAME]', '')),
      ]);
  return paragraphs(
    table(['Setting', 'Value', 'Meaning'], rows(properties)),
    'Under `servers`, each server can have these:',
    table(['Setting', 'Value', 'Meaning'], rows(properties.servers.additionalProperties.properties)),
  );
}

export function metricTable() {
  const idleMonitor = { subscribe() {}, snapshot: () => ({ servers: [] }) };
  const rows = createRegistry(idleMonitor)
    .getMetricsAsArray()
    .map(({ name, labelNames, help }) => [
      code(name),
      codes(labelNames.filter((label) => !['server', 'client', 'project'].includes(label))),
      help,
    ]);
  return table(['Metric', 'Own labels', 'Meaning'], rows);
}

export function doubtTable() {
  return table(
    ['The reason given', 'What settles it'],
    Object.values(DOUBTS).map(({ evidence, next }) => [evidence, next]),
  );
}

export function keyTable() {
  return table(
    ['Keys', 'What they do'],
    KEYS.map(({ keys, label, help }) => [(label ? [label] : keys).map(code).join(' '), help]),
  );
}

export function symbolList() {
  const line = (name, badges) => `- ${name}: ${badges.map(({ glyph, word }) => `${code(glyph)} ${word}`).join(', ')}`;
  return [
    line('Marks', Object.values(MARKS)),
    line('Entries', Object.values(ENTRIES)),
    line('Servers', [...Object.values(STATES), ASLEEP]),
  ].join('\n');
}
