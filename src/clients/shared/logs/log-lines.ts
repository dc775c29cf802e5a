import type { LineParser, LogRecord } from '../../adapter.js';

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

/**
 * For a client that logs a failed start in the same words as a later death, and may log either more than once.
 * A `closed` before the handshake has ended becomes `connect-failed`, and only the first of each change is kept.
 * @param mayEndStart False for a `closed` that can be about the previous process.
 */
export function withFailedStarts(parse: LineParser, mayEndStart = (_record: LogRecord): boolean => true): LineParser {
  const phases = new Map<string | undefined, 'connecting' | 'connected' | 'ended'>();
  return (line) => {
    const record = parse(line);
    if (!record) return undefined;
    const { kind, server } = record;
    const before = phases.get(server);
    if (kind === 'connecting' || kind === 'connected') {
      phases.set(server, kind);
      return kind === 'connected' && before === 'connected' ? undefined : record;
    }
    if (kind !== 'closed' && kind !== 'connect-failed' && kind !== 'closing') return record;
    const endsStart = kind === 'closed' && before === 'connecting';
    if (endsStart && !mayEndStart(record)) return undefined;
    phases.set(server, 'ended');
    if (kind === 'closed' && before === 'ended') return undefined;
    return endsStart ? { ...record, kind: 'connect-failed' } : record;
  };
}
