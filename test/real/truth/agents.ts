// The truth table's columns: a real client, with its servers and a mock model.
// `start` resolves with `turn(script)`, whose script gets the `tools` that the model is offered and `callAll`.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { isRunning } from '../../support/scratch.js';
import { headlessClaude, interactiveClaude, sdkClaude } from '../support/claude.js';
import { cline } from '../support/cline.js';
import { codex } from '../support/codex.js';
import { copilot } from '../support/copilot.js';
import { gemini } from '../support/gemini.js';
import { startMockApi } from '../support/mock-api.js';
import { openCode } from '../support/opencode.js';
import { qwen } from '../support/qwen.js';
import { LIMIT_MS } from './catalogue.js';

/** These clients start all their servers at once, so a row that is not about the limit gets time for that. */
const startLimit = ({ outwaits }) => (outwaits ? LIMIT_MS : 8 * LIMIT_MS);
/** For a client with one limit for starts and calls. A struck server's calls may hang, each for this long. */
const onlyLimit = (row) => (row.strike ? 2 * LIMIT_MS : startLimit(row));

const mapEntries = (servers, rows, spell) =>
  Object.fromEntries(Object.entries(servers).map(([name, entry]) => [name, spell(entry, rows[name])]));

/** Claude Code dials a remote server four times before it gives up. */
function claudeHasGivenUp(box, server) {
  const folder = box.path('~/.cache/claude-cli-nodejs');
  if (!existsSync(folder)) return false;
  const logs = readdirSync(folder, { recursive: true }).filter((file) => dirname(file).endsWith(`/mcp-logs-${server}`));
  return logs.flatMap((file) => readFileSync(join(folder, file), 'utf8').match(/"dial_failed"/g) ?? []).length >= 4;
}

const claude = (title, start) => ({
  title,
  client: 'claude-code',
  qualify: (server, tool) => `mcp__${server}__${tool}`,
  hasGivenUp: claudeHasGivenUp,
  start(box, servers) {
    box.write('~/.claude/settings.json', { env: { MCP_TIMEOUT: `${LIMIT_MS}`, MCP_TOOL_TIMEOUT: `${LIMIT_MS}` } });
    return start(box, { servers });
  },
});

/** Codex's servers have process groups of their own, and their wrappers write journals as they end. */
async function end(box, child) {
  const folder = box.path('~/.local/state/mcptether/wrappers');
  const wrappers = existsSync(folder) ? readdirSync(folder).map((name) => Number.parseInt(name, 10)) : [];
  if (isRunning(child.pid)) process.kill(-child.pid, 'SIGKILL');
  await vi.waitUntil(() => !wrappers.some(isRunning), { timeout: 30_000 });
}

/** A headless run is one turn of the user's, which the model keeps going by calling tools. */
const headless = (title, client, { qualify, spell, args = [], ...traits }) => ({
  ...traits,
  title,
  client: client.id,
  qualify,
  async start(box, servers, rows) {
    client.user(box, mapEntries(servers, rows, spell));
    const api = await startMockApi();
    const command = client.headless(box, api.url);
    const child = box.start(client.program, [...command.args, ...args], {
      env: { PWD: box.project, ...command.env },
      stdio: 'ignore',
    });
    onTestFinished(() => end(box, child));
    let request = await api.nextTurn();
    let turns = 0;
    async function callAll(calls) {
      request.useAll(calls);
      request = await api.nextTurn();
      return request;
    }
    return {
      stop: () => end(box, child),
      /**
       * The request that waits was made before now, so a call that does nothing fetches a fresh one. Its input differs
       * each time, since some clients end a session that repeats a call.
       */
      turn: async (script) =>
        script({ tools: (await callAll([{ name: 'nothing', input: { turn: ++turns } }])).tools, callAll }),
    };
  },
});

export const AGENTS = [
  claude('Claude Code', interactiveClaude),
  claude('claude -p', headlessClaude),
  {
    ...claude('Agent SDK', sdkClaude),
    // Only the program's code has the token, so a revoked one looks like a good one until the next call.
    knownMisses: /^token-rotated, before the agent's call: false green/,
  },
  headless('Codex', codex, {
    qualify: (server, tool) => `mcp__${server.replaceAll('-', '_')}__${tool}`,
    spell: ({ type: _type, headers, headersHelper, ...entry }, row) => ({
      ...entry,
      ...(headers && { http_headers: headers }),
      ...(headersHelper && { http_headers_helper: headersHelper }),
      startup_timeout_sec: startLimit(row) / 1000,
      tool_timeout_sec: LIMIT_MS / 1000,
    }),
  }),
  headless('Gemini CLI', gemini, {
    qualify: (server, tool) => `mcp_${server}_${tool}`,
    spell: (entry, row) => ({ ...entry, timeout: onlyLimit(row) }),
  }),
  headless('OpenCode', openCode, {
    qualify: (server, tool) => `${server}_${tool}`,
    spell: (entry, row) => ({ ...entry, ...(entry.url && { type: 'remote' }), timeout: onlyLimit(row) }),
  }),
  headless('Copilot CLI', copilot, {
    qualify: (server, tool) => `${server}-${tool}`,
    spell: (entry) => ({ ...entry, timeout: LIMIT_MS }),
    args: ['--allow-all-tools'],
    // No setting shortens its 60 s for a start, and its first turn waits for every server.
    waitsForAll: true,
    apart: (_, { outwaits }) => outwaits,
  }),
  headless('Qwen Code', qwen, {
    qualify: (server, tool) => `mcp__${server}__${tool}`,
    spell: ({ type, url, ...entry }, row) => ({
      ...entry,
      ...(url && { [type === 'sse' ? 'url' : 'httpUrl']: url }),
      timeout: onlyLimit(row),
    }),
    // It makes its calls one by one, and each four times before it gives up. That would take minutes in every round.
    leavesOut: 'hangs',
  }),
  headless('Cline', cline, {
    qualify: (server, tool) => `${server}__${tool}`,
    spell: ({ type = 'stdio', ...entry }, row) => ({
      transport: { type: type === 'http' ? 'streamableHttp' : type, ...entry },
      timeout: onlyLimit(row) / 1000,
    }),
    // It makes its calls one by one, so those that wait out the limit are shared between two sessions.
    apart: (name, { outwaits }) => name === 'hangs' || outwaits,
  }),
];
