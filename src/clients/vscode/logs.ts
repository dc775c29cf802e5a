// A window writes a log for each server. A remote window keeps them on the user's own machine, or in the browser.
import { join } from 'node:path';
import { groupBy } from '../../model/group-by.js';
import type { ClientLogs, LogQuery, LogRecord } from '../adapter.js';
import { editionFolder } from '../shared/editor-folders.js';
import { asInFileName, parseEditorLine, windowFolders } from '../shared/logs/editor-logs.js';
import { type LineRules, withFailedStarts } from '../shared/logs/log-lines.js';
import { readEditorSettings, runsEveryEntry } from './settings.js';

/** `mcpServer.SOURCE.NAME.log`. The source of a file that another client owns ends in the window's host: `null` for this one. */
const FILE_NAME =
  /^mcpServer\.(?:mcp\.config\.\w+|(?:workspace-dot-mcp|cursor-workspace)\.\d+|(?:claude-desktop|copilot|cursor|windsurf)\.null)\.(.+)\.log$/;

/** `Running` is logged when the process spawns, before any handshake. `Stopped` also follows an exit with code 0. */
const LINES: LineRules = [
  [/^Connection state: Starting/, 'connecting'],
  [/^Discovered \d+ tools/, 'connected'],
  [/^Stopping server/, 'closing'],
  [/^Connection state: Error (spawn .*|Failed to read envFile.*)/, 'connect-failed'],
  [/^Server exited before responding to `initialize` request/, 'connect-failed'],
  [/^Connection state: (?:Stopped|Error (.*))/, 'closed'],
  [/^\[server stderr\] (.*)/, 'stderr'],
  [/^Failed to parse message/, 'stdout-noise'],
];

function parse(line: string): LogRecord | undefined {
  return parseEditorLine(line, LINES);
}

/** A log that could be either of two servers' is left out. */
function find(query: LogQuery): { file: string; server: string }[] {
  const edition = editionFolder(query);
  const serversBySpelling = groupBy(query.servers, asInFileName);
  const namesRepeat = runsEveryEntry(readEditorSettings(query.files, edition));
  return windowFolders(query, edition).flatMap((folder) => {
    const bySpelling = groupBy(query.files.names(folder), (name) => FILE_NAME.exec(name)?.[1] ?? '');
    return [...bySpelling].flatMap(([spelling, names]) => {
      const [server, rival] = serversBySpelling.get(spelling) ?? [];
      if (!spelling || server === undefined || rival !== undefined || (namesRepeat && names.length > 1)) return [];
      return names.map((name) => ({ file: join(folder, name), server }));
    });
  });
}

export const logs: ClientLogs = { find, parse, createParser: () => withFailedStarts(parse), namesConnections: false };
