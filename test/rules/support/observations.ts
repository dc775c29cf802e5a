// Builders for observations. Each takes the fields that a test cares about and fills in the rest, so that by default
// there is one healthy, wrapped server, `hub`, which one agent runs and which raises no finding.
import { accepts } from '../../../src/clients/claude-code/accepts.js';
import { createMasker } from '../../../src/model/mask.js';
import { NO_CONNECTION } from '../../../src/monitor/agents/logged-connection.js';
import { HOME, NOW, server, snapshot } from '../../support/snapshots.js';

export { HOME, instance, names, registration, tools } from '../../support/snapshots.js';

export const PROJECT = `${HOME}/code/api`;
export const AGENT_PID = 4121;

/** The time is 14:02:10. */
export const secondsAgo = (seconds) => NOW - seconds * 1000;

export function client(fields = {}) {
  return {
    id: 'claude-code',
    accepts,
    logs: { namesConnections: true },
    qualify: (name, tool) => [`mcp__${name}__${tool}`],
    afterDeath: (mode) => (mode === 'headless' ? 'respawns' : 'stays-dead'),
    reconnect: (name) => `run /mcp reconnect ${name}`,
    ...fields,
  };
}

export const stdio = (fields = {}) => ({ transport: 'stdio', command: 'node', args: [], env: {}, ...fields });
export const http = () => ({ transport: 'http', url: 'http://localhost:9000/mcp', headers: {} });

/** `supervisor` is no field of a real entry: `observed` moves it to `supervisors`. */
export function entry(fields = {}) {
  return {
    scope: 'user',
    file: `${HOME}/.claude.json`,
    key: 'user entry',
    line: 12,
    state: 'active',
    launch: stdio(),
    issues: [],
    supervisor: 'mcptether',
    ...fields,
  };
}

export const projectEntry = (fields = {}) =>
  entry({ scope: 'project', key: 'project entry', file: `${PROJECT}/.mcp.json`, line: 3, ...fields });

export function agent(fields = {}) {
  return {
    client: 'claude-code',
    mode: 'interactive',
    process: { pid: AGENT_PID, startKey: '1' },
    project: PROJECT,
    ...fields,
  };
}

export function connection(fields = {}, agentFields = {}) {
  const logged = { ...NO_CONNECTION, state: 'connected', ...fields };
  return { agent: agent(agentFields), connection: logged };
}

export function missingInstance(fields = {}) {
  return { kind: 'lost', agentPid: AGENT_PID, agent: agent(), at: secondsAgo(60), ...fields };
}

export function wrapper(status = {}, fields = {}) {
  return {
    id: 'wrapper-1',
    pid: 4200,
    answering: true,
    status: { state: 'up', since: secondsAgo(120), restarts: 0, failedStarts: 0, calls: { inFlight: 0 }, ...status },
    ...fields,
  };
}

export function event(kind, fields = {}) {
  return { kind, at: secondsAgo(60), count: 1, message: 'something broke', owner: 'wrapper-1', ...fields };
}

export const probe = (state, fields = {}) => ({ state, stderr: [], ...fields });

export function whitelist(fields = {}) {
  return {
    fixArguments: [],
    label: 'tools.txt',
    file: `${PROJECT}/tools.txt`,
    shared: false,
    unmatched: [],
    ...fields,
  };
}

/** One server's observations. `server`, `audit` and `lastProbe` are merged into their defaults. */
export function observed({ name = 'hub', adapter = client(), project = PROJECT, entries = [entry()], ...rest } = {}) {
  const { secrets = [], ...fields } = rest;
  const main = { adapter, project, entries, winner: entries.find(({ state }) => state === 'active') };
  return {
    registered: { name, adapter, configs: [main], main, entries, masker: createMasker(secrets) },
    rules: {},
    supervisors: new Map(entries.map((one) => [one, one.supervisor])),
    missingInstances: [],
    instanceFaults: [],
    endedByProbe: [],
    connections: [],
    wrappers: [],
    recentEvents: [],
    deaths: [],
    diedWith: () => [],
    sourceIssues: [],
    ...fields,
    server: server(name, { client: adapter.id, ...fields.server }),
    audit: { withheld: [], duplicates: [], ...fields.audit },
    lastProbe: { noise: [], ...fields.lastProbe },
  };
}

export function observations(fields = {}) {
  return {
    now: NOW,
    home: HOME,
    project: PROJECT,
    production: false,
    gate: false,
    selectedServers: [],
    required: [],
    rules: {},
    issues: [],
    agents: [{ pid: AGENT_PID, label: 'api' }],
    servers: [observed()],
    ...fields,
  };
}

/** Observations with a single server. */
export const hub = (serverFields = {}, fields = {}) => observations({ servers: [observed(serverFields)], ...fields });

/** A saved snapshot in which `hub` has these tools. */
export const baseline = (tools, fields = {}) => snapshot({ servers: [server('hub', { tools, ...fields })] });
