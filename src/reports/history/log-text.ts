// The history as `mcptether log` prints it.
import stringWidth from 'string-width';
import { duringCalls, type HistoryRecord } from '../../model/history.js';
import type { Host } from '../../model/host.js';
import { shortPath } from '../../model/paths.js';
import { count } from '../../model/text.js';
import { calendarDay, timeOfDay, weekday } from '../../model/time.js';
import { GLYPHS } from '../../model/verdict.js';
import { isDeath, isFailedStart, type ServerSummary } from '../../monitor/history/summary.js';
import type { Paint } from '../colour.js';
import { tally, timeWithoutTools, toolsOf } from './phrases.js';

const MAX_COLUMN_WIDTH = 28;
const DETAIL_INDENT = ' '.repeat(10);
/** Kinds whose message does not say what happened. */
const LEADS: ReadonlyMap<string, string> = new Map([
  ['exited', 'exited'],
  ['stopped', 'stopped'],
  ['restarted', 'restarted'],
  ['ended', 'ended'],
  ['connect-failed', 'could not connect'],
  ['probe-failed', 'probe failed'],
]);

/** A record, and the repeats of it that followed with nothing else from its server in between. */
type RecordRun = { readonly first: HistoryRecord; last: HistoryRecord; length: number };

/** The signal or exit code is all that tells one plain crash or kill from another. */
const causeOf = ({ cause, message }: HistoryRecord): string =>
  /^(?:could not start: )?((?:crashed with|killed by) (?:SIG\w+|code \d+))/.exec(message)?.[1] ?? cause ?? 'unknown';

function crashLines({ crashes, failedStarts }: ServerSummary): string[] {
  const outside = crashes.filter((crash) => toolsOf(crash).length === 0).length;
  const byTool = [tally(crashes.flatMap(toolsOf)), outside > 0 && `${outside} with no call known to be in flight`];
  return [
    ...(crashes.length > 0
      ? [
          count(crashes.length, 'crash', 'crashes'),
          `  by cause: ${tally(crashes.map(causeOf))}`,
          `  by tool:  ${byTool.filter(Boolean).join(', ')}`,
        ]
      : []),
    ...(failedStarts.length > 0
      ? [`${count(failedStarts.length, 'failed start')}: ${tally(failedStarts.map(causeOf))}`]
      : []),
  ];
}

export function summaryLines(summaries: readonly ServerSummary[], home: string, paint: Paint): string[] {
  if (summaries.length === 0) return ['No crash and no time without tools was seen.', ''];
  return summaries.flatMap((summary) => [
    [paint(summary.server, 'heading'), ...(summary.project ? [shortPath(summary.project, home)] : [])].join('  '),
    ...[...crashLines(summary), timeWithoutTools(summary)].map((line) => `  ${line}`),
    '',
  ]);
}

/** With `isDetailed`, only retries fold, and only while their stderr says the same. */
function foldRepeats(records: readonly HistoryRecord[], isDetailed: boolean): RecordRun[] {
  const wording = (record: HistoryRecord): string => {
    if (isDetailed && !isFailedStart(record)) return record.id;
    const said = [record.message, ...((isDetailed && record.stderr) || [])].join('\n').replace(/[\d.]+/g, '');
    return [record.kind, record.finding?.key, ...toolsOf(record), said].join('\0');
  };
  const runs: RecordRun[] = [];
  const latest = new Map<string, RecordRun>();
  for (const record of records) {
    const link = [record.server, record.project, record.wrapper, record.agentPid].join('\0');
    const run = latest.get(link);
    if (run && wording(run.first) === wording(record) && calendarDay(run.first.at) === calendarDay(record.at)) {
      run.last = record;
      run.length += 1;
    } else {
      const begun = { first: record, last: record, length: 1 };
      runs.push(begun);
      latest.set(link, begun);
    }
  }
  return runs;
}

function sentenceOf(record: HistoryRecord): string {
  const { kind, finding, message, source, sessionId, isRemote } = record;
  if (finding) return `${kind} ${finding.rule}: ${message}`;
  const word = isRemote && kind === 'exited' ? 'disconnected' : LEADS.get(kind);
  const lead = [source === 'process' ? undefined : word, duringCalls(record)].filter(Boolean).join(' ');
  const session = sessionId && (kind === 'started' || kind === 'connected') ? `, session ${sessionId}` : '';
  return `${lead ? `${lead}: ` : ''}${message}${session}`;
}

/** Prints records as they come, under a heading for each day. */
export class TimelineText {
  readonly #host: Host;
  readonly #paint: Paint;
  readonly #isDetailed: boolean;
  /** They only grow, so that lines printed later stay in line where they can. */
  #widths = [0, 0, 0];
  #day: string | undefined;

  /** `isDetailed` adds the stderr and the advice for each crash, and folds no crashes together. */
  constructor(host: Host, paint: Paint, isDetailed: boolean) {
    this.#host = host;
    this.#paint = paint;
    this.#isDetailed = isDetailed;
  }

  lines(records: readonly HistoryRecord[]): string[] {
    const runs = foldRepeats(records, this.#isDetailed);
    for (const { first } of runs)
      this.#widths = this.#columns(first).map((text, index) =>
        Math.min(MAX_COLUMN_WIDTH, Math.max(this.#widths[index] ?? 0, stringWidth(text))),
      );
    return runs.flatMap((run) => [...this.#dayHeading(run.first.at), this.#line(run), ...this.#details(run.first)]);
  }

  #columns({ server, project, agentPid, host }: HistoryRecord): string[] {
    const elsewhere = host === undefined || host === this.#host.name ? '' : `${host}:`;
    const place = elsewhere + (project === undefined ? '' : shortPath(project, this.#host.home));
    return [server ?? '-', place, agentPid === undefined ? '' : `agent ${agentPid}`];
  }

  #dayHeading(at: number): string[] {
    const [before, day] = [this.#day, `${weekday(at)} ${calendarDay(at)}`];
    this.#day = day;
    return day === before ? [] : [...(before ? [''] : []), this.#paint(day, 'heading')];
  }

  #line({ first, last, length }: RecordRun): string {
    const paint = this.#paint;
    const { at, severity } = first;
    const columns = this.#columns(first).map((text, index) => {
      const padded = text + ' '.repeat(Math.max(0, (this.#widths[index] ?? 0) - stringWidth(text)));
      return index === 0 ? padded : paint(padded, 'dim');
    });
    const text = (length > 1 ? `×${length} until ${timeOfDay(last.at, { seconds: true })}: ` : '') + sentenceOf(first);
    const marked = severity === 'info' ? `  ${text}` : paint(`${GLYPHS[severity]} ${text}`, severity);
    return [paint(timeOfDay(at, { seconds: true }), 'dim'), ...columns, marked].join('  ');
  }

  #details(record: HistoryRecord): string[] {
    if (!this.#isDetailed) return [];
    const { stderr = [], fix, wrapper } = record;
    const missing = wrapper ? '(no stderr was recorded)' : '(only a wrapper sees stderr: mcptether fix --wrap)';
    const hasStderr = !record.isRemote && (isDeath(record) || isFailedStart(record));
    return [
      ...(hasStderr && stderr.length === 0 ? [this.#paint(missing, 'dim')] : []),
      ...stderr.map((line) => `${this.#paint('│', 'dim')} ${line}`),
      ...(fix ? [this.#paint(`→ ${fix}`, 'dim')] : []),
    ].map((line) => DETAIL_INDENT + line);
  }
}
