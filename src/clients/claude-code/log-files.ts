// Which log files belong to a live agent. Each client process writes one for each server, and names no pid in it.
import { dirname, join } from 'node:path';
import { firstLine } from '../../files/text-file.js';
import type { LiveAgent } from '../../model/agent.js';
import type { Host } from '../../model/host.js';
import { START_TIME_TOLERANCE_MS } from '../../model/process.js';
import { osOf } from '../../os/index.js';
import type { ClientLogs, LogQuery } from '../adapter.js';

const PREFIX = 'mcp-logs-';
const MAX_FOLDER_NAME = 200;
/** A log that begins within this time of an agent's start may be assigned to that agent by time alone. */
const START_WINDOW_MS = 60_000;

function javaHash(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at += 1) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}

function folderName(text: string): string {
  const name = text.replace(/[^a-zA-Z0-9]/g, '-');
  return name.length > MAX_FOLDER_NAME
    ? `${name.slice(0, MAX_FOLDER_NAME)}-${Math.abs(javaHash(text)).toString(36)}`
    : name;
}

export function logFolder(host: Host, project: string, server: string): string {
  const cache = osOf(host).folders.cache();
  return join(cache, 'claude-cli-nodejs', folderName(project), `${PREFIX}${folderName(server)}`);
}

/** A folder's name has lost any underscore, so the spelling in a flag such as `--allowedTools mcp__my_db` is preferred. */
export function loggedServers({ host, files, agent }: Omit<LogQuery, 'servers'>): string[] {
  const spelt = [...agent.process.argv.join(' ').matchAll(/\bmcp__([\w-]+?)(?=__|[^\w-]|$)/g)].map(([, name]) => name);
  return files
    .names(dirname(logFolder(host, agent.project, '')))
    .filter((folder) => folder.startsWith(PREFIX))
    .map((folder) => folder.slice(PREFIX.length))
    .map((name) => spelt.find((one = '') => folderName(one) === name) ?? name);
}

function timeOf(name: string): number {
  return Date.parse(name.replace(/T(\d\d)-(\d\d)-(\d\d)-(\d+)Z\.jsonl$/, 'T$1:$2:$3.$4Z'));
}

export const findLogs: ClientLogs['find'] = ({ host, files, agent, others, servers }) => {
  const { startedAt } = agent.process;
  const logs = servers
    .flatMap((server) => {
      const folder = logFolder(host, agent.project, server);
      return files.names(folder).map((name) => ({ server, file: join(folder, name), at: timeOf(name) }));
    })
    .filter(({ at }) => at >= startedAt - START_TIME_TOLERANCE_MS)
    .sort((a, b) => a.at - b.at)
    .map((log) => {
      const session = /"sessionId":\s*"([^"]+)"/.exec(firstLine(log.file))?.[1];
      // The file is created before its first line is written. Watch it, so that the write causes another search.
      if (session === undefined) files.stamp(log.file);
      return { ...log, session };
    });

  // All logs of one process have one name, its start time, while `/clear` changes the session id inside them.
  const neighbours = others.filter(({ project }) => project === agent.project);
  const isOwn = ({ session = '' }: { session?: string }): boolean => agent.sessions.includes(session);
  const unclaimed = logs.filter(
    (log) => isOwn(log) || !neighbours.some(({ sessions }) => sessions.includes(log.session ?? '')),
  );
  const known = unclaimed.find(isOwn);
  if (known) return unclaimed.filter((log) => log.at === known.at || isOwn(log));

  // We may never have seen the agent's first session id, so the earliest log is taken for its own if the times fit.
  // Not for a headless agent, which keeps its id, and whose folder is full of the logs of runs that have ended.
  const [first] = unclaimed;
  const hasSession = agent.sessions.length > 0;
  if (!first || (hasSession && (agent.mode === 'headless' || first.at - startedAt >= START_WINDOW_MS))) return [];
  const startedSince = ({ process }: LiveAgent): boolean =>
    process.startedAt > startedAt && process.startedAt <= first.at;
  return neighbours.some(startedSince) ? [] : unclaimed.filter(({ at }) => at === first.at);
};
