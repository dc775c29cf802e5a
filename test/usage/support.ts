import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { claudeLogFolder } from '../support/agent.js';

/** Runs the built `tools --json`. `tool('hub', 'search')` is that row, and `calls('hub')` has each tool's count. */
export async function toolsReport(box, args = [], options = {}) {
  const { code, stdout, stderr } = await box.mcptether(['tools', '--json', ...args], options);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const report = JSON.parse(stdout);
  const rowsOf = (server) => report.tools.filter((row) => row.server === server);
  return {
    ...report,
    server: (name) => report.servers.find((server) => server.name === name),
    tool: (server, name) => rowsOf(server).find((row) => row.name === name),
    calls: (server) => Object.fromEntries(rowsOf(server).map(({ name, calls }) => [name, calls])),
  };
}

/** The text of every file in these folders of the state folder. */
export function storedText(box, ...folders) {
  return folders
    .map((name) => box.path(`~/.local/state/mcptether/${name}`))
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8')))
    .join('');
}

/** Writes the log of an ended session of Claude Code. Each line is `[ms from the start, text, level]`. */
export function writeClaudeLog(box, server, lines, { startedAt = Date.now() - 3600_000, cwd = box.project } = {}) {
  const iso = (ms) => new Date(startedAt + ms).toISOString();
  const text = [[0, 'Starting connection with timeout of 30000ms'], ...lines]
    .map(
      ([ms, words, level = 'debug']) =>
        `${JSON.stringify({ [level]: words, timestamp: iso(ms), sessionId: 's', cwd })}\n`,
    )
    .join('');
  return box.write(join(claudeLogFolder(box, cwd, server), `${iso(0).replace(/[:.]/g, '-')}.jsonl`), text);
}

/** The two lines of a call that worked. */
export const loggedCall = (tool, at, ms = 5) => [
  [at, `Calling MCP tool: ${tool}`],
  [at + ms, `Tool '${tool}' completed successfully in ${ms}ms`],
];
