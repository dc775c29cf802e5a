// `--since` and other times, for the commands that read what was stored.
import type { CliFlag } from '../command.js';

/** A time given on the command line. */
export type Since = {
  /** As it reads in a sentence: `in the last 12h`, `since 2026-12-28`. */
  readonly phrase: string;
  readonly startAt: (now: number) => number;
};

const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3600_000, d: 86_400_000, w: 604_800_000 };
const SPAN_PART = /(\d+(?:\.\d+)?)([smhdw])/g;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)$/;

function spanOf(text: string): number | undefined {
  if (text === '' || text.replace(SPAN_PART, '') !== '') return undefined;
  return [...text.matchAll(SPAN_PART)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0),
    0,
  );
}

/** Parses a flag's value, such as `90s` or `1h30m`, to milliseconds. */
export function parseTimeSpan(text: string): number {
  const span = spanOf(text);
  if (!span) throw new Error('Give a span such as 90s, 10m or 12h.');
  return span;
}

/** In local time, unless it names a zone. */
function dateOf(text: string): number | undefined {
  const [, date, time = '00:00', zone = ''] = DATE.exec(text) ?? [];
  const at = Date.parse(`${date}T${time}${zone}`);
  // `Date.parse` reads 30 February as a day in March.
  return date && !Number.isNaN(at) && new Date(date).toISOString().startsWith(date) ? at : undefined;
}

/** The last time that the local clock showed this. */
function lastTimeOfDay(hours: number, minutes: number, now: number): number {
  const date = new Date(now);
  if (date.setHours(hours, minutes, 0, 0) > now) date.setDate(date.getDate() - 1);
  return date.getTime();
}

export function parseSince(text: string): Since {
  const span = spanOf(text);
  if (span !== undefined) return { phrase: `in the last ${text}`, startAt: (now) => Math.max(0, now - span) };
  const date = dateOf(text);
  if (date !== undefined) return { phrase: `since ${text}`, startAt: () => date };
  const [, hours, minutes] = TIME_OF_DAY.exec(text) ?? [];
  if (hours !== undefined)
    return { phrase: `since ${text}`, startAt: (now) => lastTimeOfDay(Number(hours), Number(minutes), now) };
  throw new Error('Give a span such as 30m, 12h or 7d, a time such as 22:00, or a date such as 2026-01-31.');
}

/** `fallback` is only for the help. The command applies it with `flags.since ?? parseSince(fallback)`. */
export function sinceFlag(fallback: string): CliFlag<Since> & { parse(text: string): Since } {
  return {
    usage: '--since <time>',
    help: `how far back: 30m, 12h, 7d, 22:00 or a date (default: ${fallback})`,
    parse: parseSince,
  };
}
