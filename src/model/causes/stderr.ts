// Finds, in a server's stderr, the lines that belong to its failure.
import type { LineTime } from '../cause.js';
import { createBlockMasker } from '../mask.js';
import { plain } from '../text.js';
import { MAX_DIAGNOSED_LINES } from './line-times.js';

/** Patterns see only the start of a line, so that a flood cannot make them slow. */
export const MAX_LINE_LENGTH = 1000;
/** How many of the last lines are searched when stderr has no exception. */
const LINES_WITHOUT_REPORT = 30;
/** A server may take this long to shut down after it has said why. */
const SHUTDOWN_MS = 5000;
/** The lines of one report come within this time. */
const REPORT_MS = 1000;
const QUOTED_LINES = 3;
const QUOTED_LENGTH = 280;

/** Warnings, routine logging, and errors that the server says it recovered from. */
const ROUTINE =
  /^(?:[\d:.,/ -]|(?<=\d)[TZ]){0,40}(?:\[[^\]]{0,60}\] ?|[\w.]{1,40} - ){0,3}\[?(?:info|debug|trace|notice|warn|warning)\b|^npm (?:warn|notice)|\wWarning: |"level": ?(?:"(?:info|debug|warn)|[1-4]0\b)|\b(?:retrying|will retry|falling back|continuing|optional)\b/i;
export const EXCEPTION =
  /^(?:[\w.]*(?:Error|Exception|Interrupt)(?: \[\w+\])?(?::|$)|FATAL ERROR|panic:|thread '.*' panicked)/;
const TRACEBACK = /^(?:Exception Group )?Traceback \(most recent/;
/** What Python prints between the tracebacks of one chain or group of exceptions. */
const CHAINED = /^(?:During handling of the above|The above exception was|\+?-+ \d+ -+)/;
const FRAME = /^ +(?:at |File "|\d+: 0x)/;
/** Python prints the line of source under a frame, and under a warning. */
const BEFORE_SOURCE = /^ +File "|\.py:\d+: \w+Warning: /;
/** After an error's stack, Node lists its fields. */
export const FIELD = /^\w+: (?:['[{]|-?\d+,?$|true|false|undefined|null)|^Emitted 'error' event/;
/** What runtimes and launchers print after every failure. */
const TRAILER = /^(?:Node\.js v\d|Bun v\d|\(Use `node --trace|npm (?:error|ERR!) A complete log|[-+}\]]+$)/;

/** A line of stderr that is no stack frame, and no source line quoted in one. */
export type StderrLine = LineTime & {
  readonly text: string;
  /** The lines that were left out between the previous message and this one. */
  readonly framesBefore: readonly string[];
};

/** A carriage return inside a quoted name is the only sign of a script with Windows line endings. */
const showReturns = (line: string): string => line.replace(/\r(?=['’]?: )/g, '\\r');

export function stderrMessages(stderr: string, times: readonly LineTime[] = []): StderrLine[] {
  // A quotation of the last lines could start inside a private key, where masking would not recognise it.
  const maskBlocks = createBlockMasker();
  const lines = stderr
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => maskBlocks(plain(showReturns(line))))
    .slice(-MAX_DIAGNOSED_LINES)
    .map((line) => line.replace(/^ *[|+] ?/, ''));
  const isSource = (at: number): boolean =>
    (BEFORE_SOURCE.test(lines[at - 1] ?? '') && lines[at]?.startsWith(' ') === true) ||
    /^ *\^+$/.test(lines[at + 1] ?? '');
  const messages: StderrLine[] = [];
  let frames: string[] = [];
  for (const [at, line] of lines.entries()) {
    if (FRAME.test(line)) frames.push(line.trim());
    else if (!isSource(at) && !/^[ ~^]*$/.test(line)) {
      const time = times.at(at - lines.length) ?? times[0] ?? { ageMs: 0, survived: false };
      messages.push({ ...time, text: line.trim(), framesBefore: frames });
      frames = [];
    }
  }
  return messages;
}

/** Python's exceptions have any name, and follow their frames. */
const isException = ({ text, framesBefore }: StderrLine): boolean =>
  EXCEPTION.test(text) || (/^[\w.]+(?::|$)/.test(text) && framesBefore.at(-1)?.startsWith('File "') === true);

const isRoutine = (line: StderrLine): boolean => ROUTINE.test(line.text) && !isException(line);

/** What the server wrote as it ended: its last complaint, with what came just before it and all that came after. */
export function finalMessages(messages: readonly StderrLine[]): StderrLine[] {
  const recent = messages.filter(({ ageMs, survived }) => !survived && ageMs <= SHUTDOWN_MS);
  const last = recent.findLast((line) => !isRoutine(line)) ?? recent.at(-1);
  return recent.filter(({ ageMs }) => ageMs <= (last?.ageMs ?? 0) + REPORT_MS);
}

/** The lines of the last error. An error that the server logged earlier and survived is not the cause. */
export function lastReport(messages: readonly StderrLine[]): StderrLine[] {
  const error = messages.findLastIndex(isException);
  const routine = messages.findLastIndex(isRoutine);
  const traceback = messages.findLastIndex(
    ({ text }, at) => TRACEBACK.test(text) && !CHAINED.test(messages[at - 1]?.text ?? ''),
  );
  let start = error;
  if (error < 0) start = Math.max(0, messages.length - LINES_WITHOUT_REPORT);
  // Routine logging after an error, and then something else, shows that the server went on.
  else if (routine > error && routine < messages.length - 1) start = routine;
  else if (traceback >= 0 && !messages.slice(traceback, error).some(isRoutine)) start = traceback;
  return messages.slice(start).filter((line) => !isRoutine(line));
}

/** As many whole lines as fit in a quotation, and always the first. */
function fitting(lines: readonly string[], limit: number): string[] {
  let length = 0;
  return lines.slice(0, limit).filter((line, at) => (length += line.length) <= QUOTED_LENGTH || at === 0);
}

/** The report's last exception, with the rest of its message and the error that caused it. */
export function quoteException(report: readonly StderrLine[]): string | undefined {
  const at = report.findLastIndex(isException);
  if (at < 0) return undefined;
  const lines = report.slice(at);
  const stack = lines.findIndex(({ framesBefore }, index) => index > 0 && framesBefore.length > 0);
  const isField = ({ text }: StderrLine, index: number): boolean => stack >= 0 && index >= stack && FIELD.test(text);
  const said = lines.filter((line, index) => !isField(line, index) && !TRAILER.test(line.text));
  return fitting(
    said.map(({ text }) => text),
    3 * QUOTED_LINES,
  ).join('\n');
}

const COMPLAINT = /error|fatal|fail|cannot|missing|required|invalid|denied|not (?:set|found)|no such/i;

/** The last lines, led by the first complaint among the report's if they leave it out, as a usage text would. */
export function quoteLastLines(messages: readonly StderrLine[]): string | undefined {
  const said = messages.filter(({ text }) => !TRAILER.test(text));
  const last = fitting(said.map(({ text }) => text).reverse(), QUOTED_LINES).reverse();
  const complaint = last.some((line) => COMPLAINT.test(line))
    ? undefined
    : lastReport(said).find(({ text }) => COMPLAINT.test(text));
  return (complaint ? [complaint.text, '…', ...last] : last).join('\n') || undefined;
}

/** The last line of a server that said nothing as it ended, marked so that nobody takes it for the cause. */
export function quoteEarlierLine(messages: readonly StderrLine[]): string | undefined {
  const last = messages.findLast(({ text }) => !TRAILER.test(text));
  if (!last) return undefined;
  const when = last.ageMs < 1000 ? 'earlier' : `${Math.round(last.ageMs / 1000)} s earlier`;
  return `(nothing on stderr at the time; ${when}) ${last.text}`;
}
