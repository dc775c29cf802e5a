import { describe, expect, test } from 'vitest';
import { RULE_NAMES, RULES } from '../../../src/model/rules.js';
import { judge } from '../../../src/rules/judge.js';

/** An expected finding: its severity, a part of its message, and other fields. Of `fix` too, a part is enough. */
const expecting =
  (severity) =>
  (message, { fix = '', ...fields } = {}) => ({
    severity,
    message: expect.stringContaining(message),
    fix: expect.stringContaining(fix),
    ...fields,
  });

export const error = expecting('error');
export const warning = expecting('warning');
export const info = expecting('info');

/**
 * Tests the rules of one step. `table` has rows for each rule's name: a title, the observations, and then every
 * finding expected from that rule. A row with no finding says that the rule must not fire.
 */
export function testStep(step, table) {
  test.each(RULE_NAMES.filter((rule) => RULES[rule].step === step))('%s has rows of both kinds', (rule) => {
    const kinds = (table[rule] ?? []).map(([, , ...findings]) => (findings.length > 0 ? 'fires' : 'silent'));
    expect(new Set(kinds)).toEqual(new Set(['fires', 'silent']));
  });

  describe.each(Object.entries(table))('%s', (rule, rows) => {
    test('belongs to this step', () => expect(RULES[rule].step).toBe(step));
    for (const [title, observations, ...findings] of rows) {
      test(`${findings.length > 0 ? 'fires for' : 'is silent for'} ${title}`, () => {
        expect(judge(observations).findings.filter((finding) => finding.rule === rule)).toMatchObject(findings);
      });
    }
  });
}
