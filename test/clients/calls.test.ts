// How each call ended, from the sessions that Codex, Gemini CLI, Copilot CLI, OpenCode and Cline save.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ADAPTERS } from '../../src/clients/adapters.js';
import { ownSessions } from '../../src/clients/shared/logs/own-sessions.js';
import { Files } from '../../src/files/files.js';
import { sqlText } from '../../src/files/sqlite.js';
import { scratch } from '../support/scratch.js';

const START = Date.now() - 10_000;
const iso = (at) => new Date(at).toISOString();
const jsonLines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const PRIVATE = 'the private result';

/** Each begins a session of process 7, and returns a function that saves a call with its `error` or `toolError`. */
const SESSIONS = {
  cline(box) {
    const base = `~/.cline/data/sessions/${START}_a/${START}_a`;
    box.write(`${base}.json`, { pid: 7 });
    const messages = [];
    return (ts, { error, toolError }) => {
      const content = JSON.stringify(error ? { error } : { content: [{ text: PRIVATE }], isError: toolError });
      const result = { type: 'tool_result', name: 'my-hub__work', content, is_error: error && true };
      messages.push({ role: 'user', ts, content: [result] });
      box.write(`${base}.messages.json`, { messages });
    };
  },
  codex(box) {
    const header = { type: 'session_meta', payload: { timestamp: iso(START), cwd: box.project, source: 'exec' } };
    const file = box.write(
      `~/.codex/sessions/${iso(START).slice(0, 10).replaceAll('-', '/')}/rollout-1.jsonl`,
      jsonLines(header),
    );
    return (at, { error, toolError }) => {
      const end = error
        ? { error: { message: `tool call error: tool call failed for \`my-hub/work\`\n\nCaused by:\n    ${error}` } }
        : { result: { content: [{ type: 'text', text: PRIVATE }], isError: toolError } };
      const item = { type: 'McpToolCall', server: 'my-hub', tool: 'work', ...end };
      appendFileSync(file, jsonLines({ timestamp: iso(at), payload: { type: 'item_completed', item } }));
    };
  },
  'gemini-cli'(box) {
    box.write('~/.gemini/projects.json', { projects: { [box.project]: 'api' } });
    const file = box.write(
      '~/.gemini/tmp/api/chats/session-1.jsonl',
      jsonLines({ startTime: iso(START), kind: 'main' }),
    );
    return (at, { error, toolError }) => {
      const response = error ? { error: { message: error, isError: true } } : { content: [{ text: PRIVATE }] };
      const said = `MCP tool 'work' reported tool error for function call: {} with response: ${JSON.stringify([{ functionResponse: { name: 'work', response } }])}`;
      const call = { id: `call-${at}`, displayName: 'work (my-hub MCP Server)', timestamp: iso(at) };
      const end =
        error || toolError
          ? { status: 'error', result: [{ functionResponse: { response: { error: said } } }] }
          : { status: 'success' };
      const message = (fields) => ({ id: `message-${at}`, toolCalls: [{ ...call, ...fields }] });
      appendFileSync(file, jsonLines(message({ status: 'scheduled' }), message(end), message(end)));
    };
  },
  'copilot-cli'(box) {
    box.write('~/.copilot/session-state/a/inuse.7.lock', '7\n');
    const file = box.write('~/.copilot/session-state/a/events.jsonl', '');
    return (at, { error, toolError }) => {
      const event = (type, data) => ({ type, timestamp: iso(at), data: { toolCallId: `call-${at}`, ...data } });
      const end = {
        success: !error && !toolError,
        error: { message: `MCP server 'my-hub': ${error ?? PRIVATE}` },
        toolTelemetry: { metrics: error ? {} : { mcp_result_content_bytes: 18 } },
      };
      const start = event('tool.execution_start', { mcpServerName: 'my-hub' });
      appendFileSync(file, jsonLines(start, event('tool.execution_complete', end)));
    };
  },
  opencode(box) {
    const database = box.write('~/.local/share/opencode/opencode.db', '');
    const run = (sql) => execFileSync('sqlite3', [database, sql]);
    run(`PRAGMA journal_mode = WAL; CREATE TABLE session (id, parent_id, directory, time_created);
      CREATE TABLE part (id, session_id, time_updated, data);
      INSERT INTO session VALUES ('s', NULL, ${sqlText(box.project)}, ${START})`);
    return (at, { error }) => {
      const data = JSON.stringify({
        type: 'tool',
        tool: 'my-hub_work',
        state: { error, output: PRIVATE, time: { end: at } },
      });
      run(`INSERT INTO part VALUES ('part-${at}', 's', ${at}, ${sqlText(data)})`);
    };
  },
};

const ENDINGS = {
  codex: [
    [{ error: 'Transport closed' }, 'call-broke'],
    [{ error: 'Transport send error: Transport [a<b>] error: HTTP 502: Refused' }, 'call-broke', 'HTTP 502: Refused'],
    [{ error: 'Mcp error: -32602: Invalid request parameters' }, 'call-broke'],
    [{ error: 'timed out awaiting tools/call after 8s' }, 'call-timed-out'],
    [{ error: `Mcp error: -32603: ${PRIVATE}` }, 'call-failed'],
    [{ toolError: true }, 'call-answered'],
  ],
  'gemini-cli': [
    [{ error: 'Not connected' }, 'call-broke'],
    [{ error: 'fetch failed' }, 'call-broke'],
    [{ error: 'MCP error -32001: Request timed out' }, 'call-timed-out'],
    [{ error: `MCP error -32602: Invalid arguments: ${PRIVATE}` }, 'call-answered'],
    [{ toolError: true }, 'call-answered'],
  ],
  'copilot-cli': [
    [{ error: 'MCP request failed: MCP transport closed before the tool responded' }, 'call-broke'],
    [{ error: 'McpError: MCP error -32603: Error POSTing to endpoint (HTTP 400)' }, 'call-broke'],
    [{ error: 'McpError: MCP error -32001: Request timed out' }, 'call-timed-out'],
    [{ toolError: true }, 'call-answered'],
  ],
  cline: [
    [{ error: 'MCP server "my-hub" is not connected.' }, 'call-broke'],
    [{ error: `MCP process exited for "my-hub" (code=1, signal=null). stderr: ${PRIVATE}` }, 'call-broke'],
    [{ error: 'Error POSTing to endpoint (HTTP 400)' }, 'call-broke'],
    [{ error: 'MCP request to "my-hub" (tools/call) timed out after 16s.' }, 'call-timed-out'],
    [{ toolError: true }, 'call-answered'],
    // It saves a server's JSON-RPC error without its code, as it does a call that the user denied.
    [{ error: PRIVATE }],
  ],
  opencode: [
    [{ error: 'Streamable HTTP error: Error POSTing to endpoint: Refused' }, 'call-broke'],
    [{ error: 'MCP error -32001: Request timed out' }, 'call-timed-out'],
    // It saves a tool's own error, and a permission that the user denied, in the same form.
    [{ error: PRIVATE }],
  ],
};

const agentAt = (startedAt, fields) => ({
  mode: 'headless',
  project: '/api',
  process: { pid: 7, startedAt },
  ...fields,
});
const hasSqlite = spawnSync('sqlite3', ['-version']).status === 0;

describe.each(Object.keys(SESSIONS))('%s', (client) => {
  function follow(box, agent) {
    const read = ADAPTERS.find(({ id }) => id === client).followCalls();
    const query = { host: box.host, others: [], servers: ['my', 'my-hub'] };
    return () => read({ ...query, files: new Files(), agent: agentAt(START, { project: box.project, ...agent }) });
  }
  const where = test.skipIf(client === 'opencode' && !hasSqlite);

  where('each call is reported once, with no argument or result', async () => {
    const box = scratch();
    const read = follow(box);
    expect(await read()).toEqual([]);
    const save = SESSIONS[client](box);
    let at = START;
    for (const [ending, kind, text = expect.not.stringContaining(PRIVATE)] of [
      [{}, 'call-answered'],
      ...ENDINGS[client],
    ]) {
      save((at += 100), ending);
      const records = await read();
      expect(records).toEqual(kind ? [{ at, server: 'my-hub', kind, text, tool: records[0]?.tool }] : []);
      if (text === 'Transport closed') expect(records[0].tool).toBe('work');
    }
    expect(await read()).toEqual([]);
  });

  where("another agent's session is left alone", async () => {
    const box = scratch();
    SESSIONS[client](box)(START, {});
    expect(await follow(box, { project: box.home, process: { pid: 8, startedAt: START } })()).toEqual([]);
  });
});

test.each([
  // Times are in seconds, and the agent starts at 100.
  ['the one that it opened', 'headless', [], [50, 103], [103]],
  ['one of a run that came and went later', 'headless', [], [103, 300], [103]],
  ['two at once, of which one agent has ended', 'headless', [], [102, 103], []],
  ['one that a rival started at the same time may own', 'headless', [100], [103], []],
  ['one that an earlier rival may be slow to open', 'headless', [90], [103], []],
  ['agents that were started one after another', 'headless', [80, 120], [83, 103, 123], [103]],
  ["all of a lone terminal's", 'interactive', [], [50, 400, 900], [400, 900]],
  ['a late one, with two terminals in the folder', 'interactive', [10], [12, 400], []],
])('own sessions: %s', (_, mode, rivals, sessions, own) => {
  const saved = sessions.map((at) => ({ key: at, startedAt: at * 1000 }));
  const others = [agentAt(100_000, { project: '/web' }), ...rivals.map((at) => agentAt(at * 1000))];
  expect(ownSessions(saved, { agent: agentAt(100_000, { mode }), others })).toEqual(own);
});
