// The log folders and lines of VS Code and Cursor: `logs/<session>/window<N>/…`.
import { join } from 'node:path';
import { firstLine } from '../../files/text-file.js';
import type { LogQuery, LogRecord } from '../adapter.js';

/** The first match decides, and its group, if any, is the text that we keep. */
export type LineRules = readonly (readonly [RegExp, LogRecord['kind']])[];

/** A command-line start leaves an empty session folder behind, so the newest is not always the running one. */
const RECENT_SESSIONS = 10;

export function matchLogLine(at: number, text: string, rules: LineRules): LogRecord | undefined {
  if (Number.isNaN(at)) return undefined;
  for (const [pattern, kind] of rules) {
    const match = pattern.exec(text);
    if (match) return { at, kind, text: match[1] ?? match[0] };
  }
  return undefined;
}

/** The time is local. */
export function parseEditorLine(line: string, rules: LineRules): LogRecord | undefined {
  const [, day, time, text = ''] = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d\.\d+) \[\w+\] (.*)/.exec(line) ?? [];
  return matchLogLine(Date.parse(`${day}T${time}`), text, rules);
}

/** The folders of the windows that this extension host serves. Without a sign, those of an agent that is alone. */
export function windowFolders({ files, agent, others }: LogQuery, appFolder: string): string[] {
  const logs = join(appFolder, 'logs');
  const sessions = files
    .names(logs)
    .slice(-RECENT_SESSIONS)
    .map((session) =>
      files
        .names(join(logs, session))
        .filter((name) => name.startsWith('window'))
        .map((name) => join(logs, session, name)),
    );
  const own = sessions
    .flat()
    .filter((folder) => firstLine(join(folder, 'exthost', 'exthost.log')).includes(`pid ${agent.process.pid} `));
  return own.length > 0 || others.length > 0 ? own : (sessions.findLast((windows) => windows.length > 0) ?? []);
}
