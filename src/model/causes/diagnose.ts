// Works out why a server ended or could not be reached, from its exit status, its stderr and the client's error.
import type { Diagnosis, Symptoms } from '../cause.js';
import { plain, truncateAtWord } from '../text.js';
import {
  CLIENT_PATTERNS,
  commandRemedy,
  npxRemedy,
  PIPE_REMEDY,
  type CausePattern,
  SERVER_PATTERNS,
} from './patterns.js';

const MAX_LINES = 400;
/** How many of the last lines are searched when stderr has no exception. */
const LINES_WITHOUT_REPORT = 30;
/** Patterns see only the start of a line, so that a flood cannot make them slow. */
const MAX_LINE_LENGTH = 1000;

/** Warnings, routine logging, and errors that the server says it recovered from. */
const ROUTINE =
  /^(?:[\d:.,/ -]|(?<=\d)[TZ]){0,40}(?:\[[^\]]{0,60}\] ?|[\w.]{1,40} - ){0,3}\[?(?:info|debug|trace|notice|warn|warning)\b|^npm (?:warn|notice)|\wWarning: |"level": ?"(?:info|debug|warn)|\b(?:retrying|will retry|falling back|continuing|optional)\b/i;
const EXCEPTION =
  /^(?:[\w.]*(?:Error|Exception|Interrupt)(?: \[\w+\])?(?::|$)|FATAL ERROR|panic:|thread '.*' panicked)/;
const TRACEBACK = /^(?:Exception Group )?Traceback \(most recent/;
/** What Python prints between the tracebacks of one chain or group of exceptions. */
const CHAINED = /^(?:During handling of the above|The above exception was|\+?-+ \d+ -+)/;

/** The lines of stderr, without stack frames and the source lines quoted in them. */
function messagesOf(stderr: string): string[] {
  const lines = stderr
    .split('\n')
    .slice(-MAX_LINES)
    .map((line) => plain(line).replace(/^ *[|+] ?/, ''));
  const isQuoted = (at: number): boolean =>
    (/^ +File "/.test(lines[at - 1] ?? '') && lines[at]?.startsWith(' ') === true) ||
    /^ *\^+$/.test(lines[at + 1] ?? '');
  return lines
    .filter((line, at) => !isQuoted(at) && !/^ +(?:at |File "|\d+: 0x)|^[ ~^]*$/.test(line))
    .map((line) => line.trim());
}

/** The lines of the error that ended the process. An error that it logged earlier and survived is not the cause. */
function lastReport(messages: readonly string[]): string[] {
  const isRoutine = (line: string): boolean => ROUTINE.test(line) && !EXCEPTION.test(line);
  const error = messages.findLastIndex((line) => EXCEPTION.test(line));
  const routine = messages.findLastIndex(isRoutine);
  const traceback = messages.findLastIndex((line, at) => TRACEBACK.test(line) && !CHAINED.test(messages[at - 1] ?? ''));
  let start = error;
  if (error < 0) start = Math.max(0, messages.length - LINES_WITHOUT_REPORT);
  // Routine logging after an error, and then something else, shows that the server went on.
  else if (routine > error && routine < messages.length - 1) start = routine;
  else if (traceback >= 0 && !messages.slice(traceback, error).some(isRoutine)) start = traceback;
  return messages.slice(start).filter((line) => !isRoutine(line));
}

function matchCause(lines: readonly string[], patterns: readonly CausePattern[]): Diagnosis | undefined {
  const lineStarts = lines.map((line) => line.slice(0, MAX_LINE_LENGTH));
  for (const { cause, summary, pattern, remedy } of patterns) {
    // Node repeats the code in a dump of the error's fields, which says less than the error's own line.
    const error = lineStarts.findLastIndex((line) => EXCEPTION.test(line) && pattern.test(line));
    const at = error >= 0 ? error : lineStarts.findLastIndex((line) => pattern.test(line));
    if (at < 0) continue;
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
    return { cause, summary, evidence: lines[at], remedy: remedy(report) };
  }
  return undefined;
}

/** A shell or a container between us and the server reports a signal as 128 plus its number. */
const SIGNAL_CODES: Readonly<Record<number, string>> = {
  129: 'SIGHUP',
  130: 'SIGINT',
  134: 'SIGABRT',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  141: 'SIGPIPE',
  143: 'SIGTERM',
};

function killedBy(signal: string): Diagnosis {
  const suspects = signal === 'SIGKILL' ? "the kernel's out-of-memory killer (see dmesg), or " : '';
  return {
    cause: 'killed',
    summary: `killed by ${signal}`,
    remedy: `Something outside ended it. Look for ${suspects}a script or agent that ends processes by name.`,
  };
}

function timedOut(phase: Symptoms['phase'], evidence: string): Diagnosis {
  return phase === 'start'
    ? {
        cause: 'startup-timeout',
        summary: 'start-up timeout',
        evidence,
        remedy:
          'Check that it speaks MCP on this transport. If it is only slow, install it ahead or raise the timeout.',
      }
    : {
        cause: 'hung',
        summary: 'not answering',
        evidence,
        remedy: 'Restart the server, and look for a call that blocks it.',
      };
}

/**
 * In the errors that it logs, Claude Code blanks out every word that is also an argument or a variable's value in the
 * entry, such as the `--name` of a wrapper or a port number. It logs stderr as it came, so that is the better source.
 */
export function isRedacted(error: string): boolean {
  return error.includes('[redacted]');
}

/** Names why a server ended or could not be reached, and what to do about it. */
export function diagnose({ phase, code, signal: reportedSignal, stderr = '', error = '' }: Symptoms): Diagnosis {
  const signal = reportedSignal ?? SIGNAL_CODES[code ?? 0];
  const errors = plain(error).split('\n').filter(Boolean);
  const fromError =
    (isRedacted(error) ? matchCause(lastReport(messagesOf(stderr)), SERVER_PATTERNS) : undefined) ??
    matchCause(errors, [...SERVER_PATTERNS, ...CLIENT_PATTERNS]);
  // A pipe that broke under our own write only says that the server had gone; its exit says why.
  const ended = signal !== undefined || typeof code === 'number';
  if (fromError && !(ended && (fromError.cause === 'broken-pipe' || fromError.cause === 'connection-reset')))
    return fromError;

  const messages = messagesOf(stderr);
  const report = lastReport(messages);
  const timeout = errors.find((line) => /timed? ?out|no answer|still running/i.test(line));
  if (timeout !== undefined) {
    const waiting = phase === 'start' ? matchCause(report, SERVER_PATTERNS) : undefined;
    return waiting ?? timedOut(phase, timeout);
  }
  if (signal === 'SIGPIPE') return { cause: 'broken-pipe', summary: 'broken pipe', remedy: PIPE_REMEDY };
  if (signal && /^SIG(?:KILL|TERM|INT|HUP|QUIT|USR\d)$/.test(signal)) return killedBy(signal);

  // After a clean exit only the last line counts, and only if no routine logging followed it.
  const lastLine = report.slice(-1).filter((line) => line === messages.at(-1));
  const fromStderr = matchCause(code === 0 ? lastLine : report, SERVER_PATTERNS);
  if (fromStderr) return fromStderr;
  const evidence =
    report.findLast((line) => EXCEPTION.test(line)) ??
    report.find((line) =>
      /error|fatal|fail|cannot|missing|required|invalid|denied|not (?:set|found)|no such/i.test(line),
    );
  if (code === 126 || code === 127)
    return {
      cause: 'missing-command',
      summary: 'command cannot be started',
      evidence,
      remedy: commandRemedy(evidence ?? ''),
    };
  if (code === 0)
    return {
      cause: 'exited',
      summary: 'exited with code 0',
      remedy:
        phase === 'start'
          ? 'Check that the command starts an MCP server on stdio and stays in the foreground (docker run needs -i).'
          : 'It chose to stop. Look for an idle timer or a watchdog in the server.',
    };
  if (ended || report.some((line) => EXCEPTION.test(line)))
    return {
      cause: 'crashed',
      summary: ended ? `crashed with ${signal ?? `code ${code}`}` : 'crashed',
      evidence,
      remedy: evidence ? 'Fix the error that its stderr shows.' : 'Run its command in a terminal to see why it fails.',
    };
  return {
    cause: 'unknown',
    summary: 'cause unknown',
    evidence: evidence ?? errors[0],
    remedy: 'Run the server under `mcptether wrap`, which records its exit code and stderr.',
  };
}
