// The log folders and lines of VS Code and Cursor: `logs/<session>/window<N>/…`.
import { join } from 'node:path';
import type { Files } from '../../../files/files.js';
import { firstLine } from '../../../files/text-file.js';
import type { LogQuery, LogRecord } from '../../adapter.js';
import { type LineRules, matchLogLine } from './log-lines.js';

/** How many log sessions to search. The newest may be an empty one, left by a start from the command line. */
const RECENT_SESSIONS = 10;

/** Parses `2025-01-31 12:00:00.000 [info] message`. The time is local. */
export function parseEditorLine(line: string, rules: LineRules): LogRecord | undefined {
  const [, day, time, text = ''] = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d\.\d+) \[\w+\] (.*)/.exec(line) ?? [];
  return matchLogLine(Date.parse(`${day}T${time}`), text, rules);
}

/** The editor leaves out of a log's name the characters that Windows forbids in one. */
export function asInFileName(server: string): string {
  return server.replace(/[\\/:*?"<>|]/g, '');
}

/** The log folders of the editor's latest runs, oldest first. */
export function sessionFolders(files: Files, appFolder: string): string[] {
  const logs = join(appFolder, 'logs');
  return files
    .names(logs)
    .slice(-RECENT_SESSIONS)
    .map((session) => join(logs, session));
}

/**
 * The log folders of the windows whose extension host has the agent's pid. If none has, and this is the client's only
 * agent, the windows of the latest session.
 */
export function windowFolders({ files, agent, others }: LogQuery, appFolder: string): string[] {
  const sessions = sessionFolders(files, appFolder).map((session) =>
    files
      .names(session)
      .filter((name) => name.startsWith('window'))
      .map((name) => join(session, name)),
  );
  const own = sessions
    .flat()
    .filter((folder) => firstLine(join(folder, 'exthost', 'exthost.log')).includes(`pid ${agent.process.pid} `));
  return own.length > 0 || others.length > 0 ? own : (sessions.findLast((windows) => windows.length > 0) ?? []);
}
