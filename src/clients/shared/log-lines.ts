import type { LogRecord } from '../adapter.js';

/** Patterns for a client's log lines, each with its meaning. The first that matches decides. */
export type LineRules = readonly (readonly [RegExp, LogRecord['kind']])[];

/** The record for a log message. Its text is what the pattern captured, or else all that it matched. */
export function matchLogLine(at: number, message: string, rules: LineRules): LogRecord | undefined {
  if (Number.isNaN(at)) return undefined;
  for (const [pattern, kind] of rules) {
    const match = pattern.exec(message);
    if (match) return { at, kind, text: match.slice(1).find((group) => group !== undefined) ?? match[0] };
  }
  return undefined;
}
