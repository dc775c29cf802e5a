import type { SourceIssue } from '../model/observations.js';
import type { ServerRule } from './rule.js';
import { fileLocation } from './phrases.js';

/** A finding for each place in a server's own code that breaks this rule. */
export function sourceRule(rule: SourceIssue['rule'], fix: string): ServerRule {
  return ({ sourceIssues }, observations) =>
    sourceIssues
      .filter((issue) => issue.rule === rule)
      .map((issue) => ({
        ...issue,
        message: `${fileLocation(issue, observations)} ${issue.detail}.`,
        fix: issue.fix ?? fix,
      }));
}
