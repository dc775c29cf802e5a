// Works out why a server ended or could not be reached, from its exit status, its stderr and the client's error.
import type { Diagnosis, Symptoms } from '../cause.js';
import { plain, truncateAtWord } from '../text.js';
import { CLIENT_PATTERNS, FIRST_CLIENT_PATTERNS, REMOTE_PATTERNS } from './client-patterns.js';
import { commandFault, missingInterpreter } from './command.js';
import { MACOS_PATTERNS } from './macos-patterns.js';
import { CANNOT_START, type CausePattern, commandRemedy, npxRemedy, SERVER_PATTERNS } from './patterns.js';
import { RUNTIME_PATTERNS, SETUP_PATTERNS } from './setup-patterns.js';
import { SIGNAL_CODES, signalCause } from './signals.js';
import {
  EXCEPTION,
  FIELD,
  finalMessages,
  lastReport,
  MAX_LINE_LENGTH,
  quoteEarlierLine,
  quoteException,
  quoteLastLines,
  type StderrLine,
  stderrMessages,
} from './stderr.js';
import { syntaxError } from './syntax-error.js';

const STDERR_PATTERNS = [...RUNTIME_PATTERNS, ...MACOS_PATTERNS, ...SERVER_PATTERNS, ...SETUP_PATTERNS];
const ERROR_PATTERNS = [
  ...FIRST_CLIENT_PATTERNS,
  ...RUNTIME_PATTERNS,
  ...MACOS_PATTERNS,
  ...SERVER_PATTERNS,
  ...CLIENT_PATTERNS,
];
/** A server that is still running has got past all but its last few lines. */
const LINES_WHILE_WAITING = 4;

function matchCause(lines: readonly string[], patterns: readonly CausePattern[]): Diagnosis | undefined {
  const lineStarts = lines.map((line) => line.slice(0, MAX_LINE_LENGTH));
  for (const { cause, summary, pattern, remedy, evidence } of patterns) {
    // Node repeats the code in a dump of the error's fields, which says less than the error's own line.
    const matches = [...lineStarts.entries()].filter(([, line]) => pattern.test(line));
    const [at] =
      matches.findLast(([, line]) => EXCEPTION.test(line)) ??
      matches.findLast(([, line]) => !FIELD.test(line)) ??
      matches.at(-1) ??
      [];
    if (at === undefined) continue;
    // A remedy may quote a word of this, and masking would not know a secret that was cut in half.
    const whole = lines.map((line) => truncateAtWord(line, MAX_LINE_LENGTH));
    const report = [whole[at], ...whole].join('\n');
    // CommonJS names the cache only in the "Require stack" under the error.
    if (cause === 'missing-module' && lineStarts.some((line) => /^- .*_npx\/[0-9a-f]+/.test(line)))
      return {
        cause: 'corrupt-npx-cache',
        summary: 'corrupt npx cache',
        evidence: lines[at],
        remedy: npxRemedy(report),
      };
    return { cause, summary, evidence: evidence?.(report) ?? lines[at], remedy: remedy(report) };
  }
  return undefined;
}

function fromStderr(messages: readonly StderrLine[]): Diagnosis | undefined {
  const report = lastReport(messages);
  return (
    syntaxError(messages, report) ??
    matchCause(
      report.map(({ text }) => text),
      STDERR_PATTERNS,
    )
  );
}

function timedOut(phase: Symptoms['phase'], messages: readonly StderrLine[], error: string): Diagnosis {
  const evidence = quoteLastLines(messages) ?? error;
  if (phase === 'running')
    return {
      cause: 'hung',
      summary: 'not answering',
      evidence,
      remedy: 'Restart the server, and look for a call that blocks it.',
    };
  return (
    fromStderr(messages.slice(-LINES_WHILE_WAITING)) ?? {
      cause: 'startup-timeout',
      summary: 'start-up timeout',
      evidence,
      remedy: 'Check that it speaks MCP on this transport. If it is only slow, install it ahead or raise the timeout.',
    }
  );
}

/**
 * In the errors that it logs, Claude Code blanks out every word that is also an argument or a variable's value in the
 * entry, such as the `--name` of a wrapper or a port number. It logs stderr as it came, so that is the better source.
 */
export function isRedacted(error: string): boolean {
  return error.includes('[redacted]');
}

/** The command's own file explains a failure to start it better than the system's error does. */
function refined(diagnosis: Diagnosis, { command, error = '' }: Symptoms): Diagnosis {
  if (!command || diagnosis.cause !== 'missing-command') return diagnosis;
  const fault = commandFault(command) ?? (error.includes('ENOENT') ? missingInterpreter(command) : undefined);
  return { ...diagnosis, ...fault };
}

/** For an end that no signal and no known error explains. */
function unexplained(
  { phase, code, isRemote }: Symptoms,
  signal: string | undefined,
  last: readonly StderrLine[],
  quoted: string | undefined,
): Diagnosis {
  const exception = quoteException(lastReport(last));
  const evidence = exception ?? quoted;
  if (code === 126 || code === 127)
    return { cause: 'missing-command', summary: CANNOT_START, evidence, remedy: commandRemedy(evidence ?? '') };
  if (code === 0)
    return {
      cause: 'exited',
      summary: 'exited with code 0',
      evidence: quoted,
      remedy:
        phase === 'start'
          ? 'Check that the command starts an MCP server on stdio and stays in the foreground (docker run needs -i).'
          : 'It chose to stop. Look for an idle timer or a watchdog in the server.',
    };
  const status = signal ?? (typeof code === 'number' ? `code ${code}` : undefined);
  if (status === undefined && exception === undefined) {
    const remedy = isRemote
      ? "Check the entry's URL, and read the server's own log."
      : 'Run the server under `mcptether wrap`, which records its exit code and stderr.';
    return { cause: 'unknown', summary: 'cause unknown', evidence, remedy };
  }
  const unknown =
    last.length > 0 ? 'Start from its last lines on stderr.' : 'Run its command in a terminal to see why it fails.';
  return {
    cause: 'crashed',
    summary: status ? `crashed with ${status}` : 'crashed',
    evidence,
    remedy: exception ? 'Fix the error that its stderr shows.' : `The cause is unknown. ${unknown}`,
  };
}

function findCause(symptoms: Symptoms): Diagnosis {
  const { phase, code, stderr = '', stderrTimes, error = '', isRemote } = symptoms;
  const signal = symptoms.signal ?? SIGNAL_CODES[code ?? 0];
  const messages = stderrMessages(stderr, stderrTimes);
  const last = finalMessages(messages);
  const errors = plain(error).split('\n').filter(Boolean);
  const fromError =
    (isRedacted(error) ? fromStderr(last) : undefined) ??
    matchCause(errors, isRemote ? [...REMOTE_PATTERNS, ...ERROR_PATTERNS] : ERROR_PATTERNS);
  // A pipe that broke under our own write only says that the server had gone; its exit says why.
  const ended = signal !== undefined || typeof code === 'number';
  if (fromError && !(ended && (fromError.cause === 'broken-pipe' || fromError.cause === 'connection-reset')))
    return fromError;

  const timeout = errors.find((line) => /timed? ?out|no answer|still running/i.test(line));
  if (timeout !== undefined) return timedOut(phase, messages, timeout);

  const quoted = quoteLastLines(last) ?? quoteEarlierLine(messages);
  const fromSignal = signal && signalCause(signal);
  if (fromSignal) return { ...fromSignal, evidence: quoted };
  // After a clean exit only the last line counts.
  const diagnosis = fromStderr(code === 0 ? last.slice(-1) : last) ?? unexplained(symptoms, signal, last, quoted);
  return diagnosis.cause === 'unknown' ? { ...diagnosis, evidence: diagnosis.evidence ?? errors[0] } : diagnosis;
}

/** Names why a server ended or could not be reached, and what to do about it. */
export function diagnose(symptoms: Symptoms): Diagnosis {
  return refined(findCause(symptoms), symptoms);
}
