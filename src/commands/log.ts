import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isFolder, realPath } from '../files/folders.js';
import type { SkippedRecords } from '../files/records/reader.js';
import type { HistoryRecord } from '../model/history.js';
import { nearestName } from '../model/nearest-name.js';
import { START_TIME_TOLERANCE_MS } from '../model/process.js';
import { count, messageOf, oneLine } from '../model/text.js';
import { HistoryReader, type HistoryScope, isInScope } from '../monitor/history/history-reader.js';
import { runningTest, summariseHistory } from '../monitor/history/summary.js';
import { Monitor } from '../monitor/monitor.js';
import { onStdoutClosed } from '../os/stdout-closed.js';
import { jsonLine } from '../reports/history/log-json.js';
import { summaryLines, TimelineText } from '../reports/history/log-text.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { client, json, probe, project, readOnly, server } from './flags/common.js';
import { monitorOptions } from './shared/monitor-options.js';
import { parseSince, sinceFlag } from './flags/since.js';

const DEFAULT_SINCE = '24h';
const FOLLOW_INTERVAL_MS = 250;

const FLAGS = {
  since: sinceFlag(DEFAULT_SINCE),
  follow: { usage: '-f, --follow', help: 'go on printing events as they happen' },
  json: { ...json, help: 'print one event a line, and no summary' },
  project: { ...project, help: 'only this project, which need not exist any more (repeatable)' },
  client,
  server,
};

type LogFlags = FlagValues<typeof FLAGS>;

const warn = (message: string): void => console.error(`mcptether: ${oneLine(message, 2000)}`);
function scopeOf(flags: LogFlags, { args: [name], host }: CommandContext): HistoryScope {
  if (name !== undefined && flags.server && !flags.server.includes(name))
    throw new Error(`"${name}" is not one of the servers that --server names.`);
  return {
    servers: name === undefined ? (flags.server ?? []) : [name],
    projects: (flags.project ?? []).map((given) => realPath(resolve(host.cwd, given))),
    clients: flags.client ?? [],
  };
}

/** A mistyped name must not read as a quiet night. `found` saves reading the whole history where it has them all. */
function refuseUnknown(scope: HistoryScope, found: readonly HistoryRecord[], monitor: Monitor): void {
  const configured = monitor.snapshot().servers.map(({ name }) => name);
  const namesIn = (records: readonly HistoryRecord[]): string[] =>
    [...new Set([...configured, ...records.flatMap((record) => record.server ?? [])])].sort();
  const unknownIn = (records: readonly HistoryRecord[]): (string | undefined)[] => [
    scope.servers.find((name) => !namesIn(records).includes(name)),
    scope.projects.find((folder) => !isFolder(folder) && !records.some((record) => record.project === folder)),
  ];
  if (unknownIn(found).every((one) => one === undefined)) return;
  const all = new HistoryReader(monitor.options.host, 0).read(found);
  const [name, folder] = unknownIn(all);
  if (folder !== undefined) throw new Error(`--project ${folder} is neither a folder nor in the history.`);
  if (name === undefined) return;
  const names = namesIn(all);
  const nearest = nearestName(name, names);
  const hint = nearest ? ` Did you mean ${nearest}?` : names.length > 0 ? ` There are: ${names.join(', ')}.` : '';
  throw new Error(`no server called "${name}" is in the history or registered here.${hint}`);
}

function warnOfSkipped({ damaged, newer, unreadable }: SkippedRecords): void {
  if (newer > 0) warn(`skipped ${count(newer, 'record')} that a later release wrote. Upgrade to read them.`);
  if (damaged > 0) warn(`skipped ${count(damaged, 'damaged line')} of the history.`);
  if (unreadable.size > 0) warn(`part of the history cannot be read: ${[...unreadable].join(', ')}`);
}

function nothingRecorded(reader: HistoryReader, scope: HistoryScope, phrase: string): string[] {
  const about = scope.servers.length > 0 ? ` for ${oneLine(scope.servers.join(', '))}` : '';
  return [
    reader.firstDay === undefined
      ? 'The history is empty.'
      : `Nothing was recorded${about} ${phrase}. The history goes back up to 30 days: try --since 30d.`,
    'It keeps what a monitor, watch, hook or wrapper sees. To record with no monitor open: mcptether fix --wrap',
  ];
}

/** Looks at the machine as `status` does, so that what nobody has noticed yet is in the history too. */
async function openMonitor({ projects }: HistoryScope, isLive: boolean, { host }: CommandContext): Promise<Monitor> {
  const options = monitorOptions({}, host, { followAgents: true, probing: 'never', history: 'events' });
  const all = [...new Set([...options.projects, ...projects.filter(isFolder)])];
  const monitor = new Monitor({ ...options, projects: all, live: isLive });
  await monitor
    .poll({ skipGracePeriod: true })
    .catch((error: unknown) => warn(`only what was recorded before is shown: ${messageOf(error)}`));
  await monitor.saveHistory();
  return monitor;
}

/** A server that is down now may have gone down before the period, in which case no record in it says so. */
function beforeCurrentOutages(monitor: Monitor, since: number): HistoryRecord[] {
  const { servers, agents } = monitor.snapshot();
  const broken = servers.flatMap(({ connections }) => connections.filter(({ state }) => state === 'broken'));
  const starts = agents
    .filter(({ pid }) => broken.some(({ agentPid }) => agentPid === pid))
    .map(({ startedAt }) => Date.parse(startedAt));
  const from = Math.min(...starts) - START_TIME_TOLERANCE_MS;
  return from < since ? new HistoryReader(monitor.options.host, from, since).read() : [];
}

async function log(flags: LogFlags, context: CommandContext): Promise<number> {
  const { host, output, args } = context;
  const scope = scopeOf(flags, context);
  const { phrase, startAt } = flags.since ?? parseSince(DEFAULT_SINCE);
  const since = startAt(host.now());
  if (since > host.now()) throw new Error(`--since is in the future (${phrase}).`);
  const stop = flags.follow ? context.listenForStop() : undefined;
  const monitor = await openMonitor(scope, stop !== undefined, context);
  try {
    const reader = new HistoryReader(host, since);
    const timeline = new TimelineText(host, output.paint, args.length > 0);
    const read = (): HistoryRecord[] =>
      reader.read(monitor.history.unsaved.filter(({ at }) => at >= since)).filter((one) => isInScope(scope, one));
    const print = (records: readonly HistoryRecord[]): void =>
      output.print(flags.json ? records.map(jsonLine) : timeline.lines(records));

    const records = read();
    refuseUnknown(scope, records, monitor);
    if (!flags.json) {
      const earlier = beforeCurrentOutages(monitor, since).filter((one) => isInScope(scope, one));
      const summaries = summariseHistory([...earlier, ...records], {
        since,
        now: host.now(),
        isRunning: runningTest(host),
      });
      const heading = `${output.paint('mcptether', 'heading')}  ${count(records.length, 'event')} ${phrase}`;
      const isEmpty = records.length === 0 && summaries.length === 0;
      output.print(
        isEmpty
          ? nothingRecorded(reader, scope, phrase)
          : [heading, '', ...summaryLines(summaries, host.home, output.paint)],
      );
    }
    print(records);
    warnOfSkipped(reader.skipped);
    if (monitor.history.failure) warn(`the history cannot be written: ${monitor.history.failure}`);
    if (!stop) return 0;

    onStdoutClosed(host, stop.signal, () => stop.abort());
    monitor.watch();
    while (await delay(FOLLOW_INTERVAL_MS, true, { signal: stop.signal }).catch(() => false)) {
      // While a slow reader catches up, new events wait on the disk.
      const news = output.streams.stdout.writableNeedDrain ? [] : read();
      if (news.length > 0) print(news);
    }
    return 0;
  } finally {
    stop?.abort();
    await monitor.close();
  }
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [probe, readOnly],
  examples: [
    ['mcptether log', 'what happened overnight, in every project'],
    ['mcptether log hub --since 7d', 'one server, with the stderr from before each crash'],
    ['mcptether log --follow --json', 'for a script'],
  ],
  run: log,
});
