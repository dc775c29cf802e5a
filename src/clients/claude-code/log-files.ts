// Which log files belong to a live agent. Each client process writes one for each server, and names no pid in it.
import { join } from 'node:path';
import { firstLine } from '../../files/text-file.js';
import type { LiveAgent } from '../../model/agent.js';
import type { Host } from '../../model/host.js';
import { START_TIME_TOLERANCE_MS } from '../../model/process.js';
import { osOf } from '../../os/index.js';
import type { ClientLogs } from '../adapter.js';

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
  return join(cache, 'claude-cli-nodejs', folderName(project), `mcp-logs-${folderName(server)}`);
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

  // `/clear` changes the session id, so we may never have seen the agent's first one. The earliest log that belongs to
  // no other agent is then taken for this agent's, if the start times fit.
  const neighbours = others.filter(({ project }) => project === agent.project);
  const startedSince = (neighbour: LiveAgent, at: number): boolean =>
    neighbour.process.startedAt > startedAt && neighbour.process.startedAt <= at;
  const known = logs.some(({ session }) => agent.sessions.includes(session ?? ''));
  const first = logs.find(({ session }) => !neighbours.some(({ sessions }) => sessions.includes(session ?? '')));
  const ownsFirst =
    first &&
    (!known || first.at >= startedAt) &&
    (agent.sessions.length === 0 || first.at - startedAt < START_WINDOW_MS) &&
    !neighbours.some((neighbour) => startedSince(neighbour, first.at));
  return logs.filter(
    (log) => agent.sessions.includes(log.session ?? '') || (ownsFirst && log.session === first.session),
  );
};
