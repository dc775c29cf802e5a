// Builders for snapshots. Each takes the fields that a test cares about and fills in a healthy rest.
import { RULES } from '../../src/model/rules.js';

export const NOW = new Date(2026, 2, 9, 14, 2, 10).getTime();
export const HOME = '/home/dev';
const PROJECT = `${HOME}/code/api`;

const minutesAgo = (minutes) => new Date(NOW - minutes * 60_000).toISOString();
export const names = (amount, stem = 'tool') => Array.from({ length: amount }, (_, index) => `${stem}_${index + 1}`);

export function registration(fields = {}) {
  return {
    scope: 'user',
    file: `${HOME}/.claude.json`,
    line: 12,
    state: 'active',
    transport: 'stdio',
    invocation: 'node server.js',
    env: [],
    headers: [],
    supervisor: 'mcptether',
    agents: [4121],
    ...fields,
  };
}

export function instance(fields = {}) {
  return {
    pid: 4200,
    agentPid: 4121,
    state: 'up',
    supervisor: 'mcptether',
    restarts: 0,
    startedAt: minutesAgo(125),
    outdated: false,
    cpu: 1,
    memory: 61 * 2 ** 20,
    history: [],
    tree: [{ pid: 4200, depth: 0, command: 'node server.js' }],
    stderr: [],
    ...fields,
  };
}

export function connection(fields = {}) {
  return { agentPid: 4121, state: 'ok', evidence: 'A call worked.', since: minutesAgo(1), ...fields };
}

export function tools(fields = {}) {
  return { offered: names(3), hidden: [], source: 'live', at: minutesAgo(0), lost: [], subagents: [], ...fields };
}

export function server(name, fields = {}) {
  return {
    id: `id:${name}`,
    name,
    project: PROJECT,
    client: 'claude-code',
    sharedWith: [],
    state: 'up',
    registrations: [registration()],
    instances: [instance()],
    connections: (fields.state ?? 'up') === 'up' ? [connection()] : [],
    tools: tools(),
    probe: { state: 'ok', at: minutesAgo(0), stderr: [] },
    ...fields,
  };
}

/** `name` is the server's, or null for a finding about a whole file. */
export function finding(name, rule, fields = {}) {
  const serverId = name === null ? null : `id:${name}`;
  const { severity } = RULES[rule];
  return { rule, severity, server: name, serverId, message: `Found ${rule}.`, fix: `Mend ${rule}.`, ...fields };
}

export function event(name, message, fields = {}) {
  const serverId = name === null ? null : `id:${name}`;
  const at = minutesAgo(1);
  return {
    at,
    server: name,
    serverId,
    kind: 'started',
    source: 'process',
    severity: 'info',
    message,
    count: 1,
    ...fields,
  };
}

export function snapshot(fields = {}) {
  return {
    version: 1,
    takenAt: minutesAgo(0),
    home: HOME,
    projects: [PROJECT],
    files: [
      { client: 'claude-code', file: `${HOME}/.claude.json`, found: true },
      { client: 'claude-code', file: `${PROJECT}/.mcp.json`, found: false },
      { client: 'cursor', file: `${HOME}/.cursor/mcp.json`, found: false },
    ],
    agents: [{ pid: 4121, client: 'claude-code', project: PROJECT, mode: 'interactive', startedAt: minutesAgo(130) }],
    servers: [],
    findings: [],
    events: [],
    ...fields,
  };
}

/** A feed that a test changes by hand. */
export function feedOf(first) {
  let current = first;
  const listeners = new Set();
  return {
    listeners,
    snapshot: () => current,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    push(next) {
      current = next;
      for (const listener of listeners) listener();
    },
  };
}

/** A dead server whose wrapped entry is hidden, one with stripped tools, and three that are well. */
export function troubled() {
  const history = [1, 2, 1, 8, 14, 6, 2, 1, 3, 9, 4, 1].map((cpu) => ({ cpu, memory: (50 + cpu) * 2 ** 20 }));
  const offered = [...names(96, 'search'), ...names(17, 'graph')];
  const project = { scope: 'project', file: `${PROJECT}/.mcp.json`, line: 3 };
  const hub = 'python3 /home/dev/hub/server.py';
  return snapshot({
    servers: [
      server('memory', {
        instances: [instance({ history: history.toReversed() })],
        tools: tools({ offered: names(9) }),
      }),
      server('agent-hub', {
        state: 'gone',
        since: minutesAgo(4),
        registrations: [
          registration({ scope: 'local', line: 48, supervisor: 'none', invocation: hub, env: ['HUB_TOKEN'] }),
          registration({ state: 'shadowed', invocation: `mcptether wrap --name agent-hub -- ${hub}`, agents: [] }),
        ],
        instances: [],
        tools: tools({ offered: names(24, 'hub'), source: 'copy', at: minutesAgo(4) }),
        probe: { state: 'ok', at: minutesAgo(4), stderr: ['hub listening on stdio'] },
      }),
      server('knowledge', {
        registrations: [registration(project)],
        instances: [
          instance({
            restarts: 3,
            history,
            calls: { inFlight: 1, total: 212, failed: 2, latencyMs: 38 },
            stderr: ['ConnectionResetError: [Errno 104] Connection reset by peer'],
            tree: [
              { pid: 4200, depth: 0, command: 'mcptether wrap --name knowledge -- uv run server.py' },
              { pid: 4207, depth: 1, command: 'uv run server.py' },
              { pid: 4211, depth: 2, command: 'python3 server.py' },
              { pid: 4208, depth: 1, command: 'sh' },
            ],
          }),
        ],
        tools: tools({
          offered,
          hidden: offered.slice(96).map((name) => ({ name, by: 'launcher.py#ESSENTIAL_TOOLS', kind: 'whitelist' })),
          whitelist: `${PROJECT}/launcher.py`,
          subagents: [
            {
              name: 'reviewer',
              file: `${PROJECT}/.claude/agents/reviewer.md`,
              tools: ['search_1'],
              deadPatterns: ['mcp__kb__*'],
            },
          ],
        }),
      }),
      server('tracker', {
        state: 'reachable',
        connections: [connection({ state: 'unverified', evidence: 'It needs a login.', next: 'Call a tool.' })],
        registrations: [
          registration({ ...project, transport: 'http', supervisor: 'none', invocation: 'https://mcp.example.com/' }),
        ],
        instances: [],
        tools: null,
        probe: { state: 'needs-login', at: minutesAgo(0), stderr: [] },
      }),
      server('files', {
        registrations: [
          registration({ supervisor: 'none' }),
          registration({
            state: 'ignored',
            file: `${HOME}/.claude/settings.json`,
            reason: 'Claude Code reads no servers here.',
          }),
        ],
        instances: [
          instance({ supervisor: 'none', cpu: 0, history: history.map((sample) => ({ ...sample, cpu: 0 })) }),
        ],
        tools: tools({ offered: names(14, 'file'), source: 'copy', at: minutesAgo(70) }),
      }),
    ],
    findings: [
      finding('agent-hub', 'supervisor-bypassed', {
        message:
          'The local entry starts Python directly and hides the wrapped user entry, so the crash at 13:58 was final.',
        fix: 'Remove the local entry, then reconnect agent-hub in /mcp.',
      }),
      finding('agent-hub', 'disconnected', {
        message: 'Agent 4121 is running and its agent-hub is gone.',
        fix: 'Reconnect it in /mcp.',
      }),
      finding('knowledge', 'tool-not-whitelisted', {
        message: '17 of 113 tools are not in ESSENTIAL_TOOLS.',
        fix: 'Add them to launcher.py.',
      }),
      finding('files', 'ignored-location', {
        message: 'Claude Code ignores servers in settings.json.',
        fix: 'Remove the entry.',
      }),
    ],
    events: [
      event('memory', 'connected', { at: minutesAgo(125), source: 'client-log' }),
      event('knowledge', 'connection reset, back in 0.4s', {
        at: minutesAgo(21),
        severity: 'warning',
        source: 'wrapper',
        count: 3,
      }),
      event('agent-hub', 'gone, agent 4121 still running', { at: minutesAgo(4), severity: 'error', kind: 'gone' }),
    ],
  });
}

/** Thirteen servers: those of `troubled`, one in a crash loop, and seven more that are well. */
export function thirteen() {
  const base = troubled();
  const well = ['github', 'postgres', 'sentry', 'slack', 'linear', 'fetch', 'sequential-thinking'];
  const crashing = {
    state: 'restarting',
    since: minutesAgo(2),
    instances: [instance({ state: 'restarting', restarts: 7 })],
  };
  return {
    ...base,
    servers: [...base.servers, server('browser', crashing), ...well.map((name) => server(name))],
    findings: [finding('browser', 'crash-loop', { cause: 'out-of-memory' }), ...base.findings],
  };
}

/** Many servers with this many tools each, a finding for every tenth, and five events for each. */
export function crowded(amount, toolsEach) {
  const all = names(amount, 'server');
  return snapshot({
    servers: all.map((name) => server(name, { tools: tools({ offered: names(toolsEach, name) }) })),
    findings: all.filter((_, index) => index % 10 === 0).map((name) => finding(name, 'transport-error')),
    events: all.flatMap((name) => names(5, 'step').map((step) => event(name, `${step} of ${name}`))),
  });
}
