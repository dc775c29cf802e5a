// Drives the real Claude Code in a scratch home, with the test as the model.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, vi } from 'vitest';
import { isRunning, kill, ROOT } from '../../support/scratch.js';
import { startMockApi } from './mock-api.js';
import { startTerminal } from './tmux.js';

export const CLAUDE = join(ROOT, 'test/real/tools/node_modules/.bin/claude');
export const PYTHON = join(ROOT, 'test/real/tools/python/bin/python');
const KEY = 'not-a-real-key-for-the-mock-api';

/**
 * Adds user-scope `servers`, allows their tools (and those of the servers named in `allow`), and answers the first-run
 * questions. What the test has already written to the two files stays. Returns the environment for the client.
 */
export function setUpClaude(box, { servers = {}, allow = [] } = {}) {
  const read = (name) => (existsSync(box.path(name)) ? JSON.parse(box.read(name)) : {});
  const state = read('~/.claude.json');
  const mcpServers = { ...state.mcpServers, ...servers };
  const project = { hasTrustDialogAccepted: true, ...state.projects?.[box.project] };
  box.write('~/.claude.json', {
    hasCompletedOnboarding: true,
    theme: 'dark',
    hasSeenAutoDefaultNudge: true,
    customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
    ...state,
    mcpServers,
    projects: { ...state.projects, [box.project]: project },
  });
  const settings = read('~/.claude/settings.json');
  const names = [...Object.keys(mcpServers), ...Object.keys(project.mcpServers ?? {}), ...allow];
  const allowed = new Set([...(settings.permissions?.allow ?? []), ...names.map((name) => `mcp__${name}`)]);
  const permissions = { defaultMode: 'default', ...settings.permissions, allow: [...allowed] };
  box.write('~/.claude/settings.json', { ...settings, permissions });
  // A closed loopback port, until the caller names its mock: the client must never look for the real API.
  return {
    ANTHROPIC_BASE_URL: 'http://127.0.0.1:9',
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    ENABLE_TOOL_SEARCH: 'false',
  };
}

/** `prompt` starts a turn, and `finished` waits until the client has taken the model's last words. */
function conversation(api, prompt, finished) {
  let turns = 0;

  /** One turn of the user's. `script` gets `{ tools, call, callAll }`, and may call any number of tools. */
  async function turn(script) {
    const mark = `turn-${++turns}`;
    await prompt(`start ${mark}`);
    let request = await api.nextTurn();
    const callAll = async (calls) => {
      request.useAll(calls);
      request = await api.nextTurn();
      return request;
    };
    const call = async (name, input = {}) => (await callAll([{ name, input }])).result;
    const value = await script({ tools: request.tools, call, callAll });
    request.say(`finished ${mark}.`);
    await finished(`finished ${mark}.`);
    return value;
  }

  const tools = () => turn(({ tools }) => tools);
  return {
    api,
    turn,
    /** The names of the tools that the model is offered in a new turn. */
    tools,
    /** Calls one tool, such as `mcp__hub__search`, in a turn of its own. Resolves with `{ text, isError }`. */
    call: (tool, input) => turn(({ call }) => call(tool, input)),
    /** The client does not wait for its servers before a turn, so this takes turns until the tool is there. */
    async offered(tool) {
      for (const deadline = Date.now() + 90_000; !(await tools()).includes(tool); ) {
        if (Date.now() > deadline) throw new Error(`Claude Code never offered ${tool}`);
      }
    },
  };
}

/** The interactive client, in tmux. Options: those of `setUpClaude`, and `args` and `env`. */
export async function interactiveClaude(box, { args = [], env, ...setUp } = {}) {
  const api = await startMockApi();
  const environment = { ...setUpClaude(box, setUp), ANTHROPIC_BASE_URL: api.url, ...env };
  const terminal = startTerminal(box, [CLAUDE, ...args], { env: environment });
  await terminal.shows(/^❯/m);

  /** Types a line, such as a prompt or `/mcp reconnect hub`. Enter has to come apart, or it counts as pasted. */
  async function enter(line) {
    // A slash command that is still finishing clears whatever has been typed meanwhile.
    await vi.waitFor(
      async () => {
        terminal.press('C-u');
        terminal.type(line);
        await vi.waitUntil(() => terminal.screen().split('❯').at(-1).includes(line), { timeout: 5000 });
      },
      { timeout: 90_000 },
    );
    terminal.press('Enter');
  }

  return { pid: terminal.pid, terminal, enter, ...conversation(api, enter, terminal.shows) };
}

/** `claude -p`, kept alive between turns by its streaming input. */
export async function headlessClaude(box, { args = [], env, ...setUp } = {}) {
  const api = await startMockApi();
  const streaming = ['-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'];
  const child = box.start(CLAUDE, [...streaming, ...args], {
    env: { ...setUpClaude(box, setUp), ANTHROPIC_BASE_URL: api.url, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  return streamingSession(api, child);
}

/** A program on the Agent SDK, with `servers` given in its code. `pid` is the program's: its `claude` is a child. */
export async function sdkClaude(box, { servers, env }) {
  const api = await startMockApi();
  const child = box.start(process.execPath, [join(ROOT, 'test/real/tools/sdk-agent.mjs')], {
    env: { ...setUpClaude(box), ANTHROPIC_BASE_URL: api.url, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const allowedTools = Object.keys(servers).map((name) => `mcp__${name}`);
  child.stdin.write(`${JSON.stringify({ mcpServers: servers, allowedTools })}\n`);
  return streamingSession(api, child);
}

/** A session that takes prompts and prints events as lines of JSON. `events` is all that it has printed. */
function streamingSession(api, child) {
  const closed = once(child, 'close');
  const events = [];
  const lines = createInterface({ input: child.stdout }).on('line', (line) => events.push(JSON.parse(line)));
  const prompt = (content) =>
    child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
  const finished = async (text) => {
    while (!events.some((event) => event.type === 'result' && event.result === text)) await once(lines, 'line');
  };

  /** Ends the session as a script would, and resolves with the exit code. */
  async function quit() {
    child.stdin.end();
    return (await closed)[0];
  }

  return { pid: child.pid, child, events, quit, ...conversation(api, prompt, finished) };
}

/** Asks the server called `hub` which process it is. */
export async function serverPid(claude) {
  const { text, isError } = await claude.call('mcp__hub__whoami');
  expect({ text, isError }).toEqual({ text: expect.stringMatching(/pid \d+ serves claude-code/), isError: false });
  return Number(/pid (\d+)/.exec(text)[1]);
}

/**
 * Starts the interactive client, kills its server `hub`, and calls that again. Now and then a session that has only just
 * begun misses the death, and from then on starts the server again for each call. Such a session is replaced.
 */
export async function callAfterKill(box, options, triesLeft = 10) {
  const claude = await interactiveClaude(box, options);
  await claude.offered('mcp__hub__whoami');
  await kill(await serverPid(claude));
  const result = await claude.call('mcp__hub__whoami');
  if (result.isError || triesLeft === 1) return { claude, result };
  await claude.enter('/exit');
  await expect.poll(() => isRunning(claude.pid)).toBe(false);
  return callAfterKill(box, options, triesLeft - 1);
}
