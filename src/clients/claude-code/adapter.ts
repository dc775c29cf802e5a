import { isRecord, valueAt } from '../../model/record.js';
import type { Adapter } from '../adapter.js';
import { accepts } from './accepts.js';
import { parseDetails } from './log-details.js';
import { findLogs, loggedServers } from './log-files.js';
import { parseLogLine } from './log-lines.js';
import { pathsOf } from './paths.js';
import { recognise } from './recognise.js';
import { resolve } from './resolve.js';
import { readSessions } from './sessions.js';
import { fullName } from './tools.js';
import { usage } from './usage.js';

export const claudeCode: Adapter = {
  id: 'claude-code',
  installed: (query) => {
    const { userFile, configFolder, managedFolder } = pathsOf(query);
    return query.files.anyExists([userFile, configFolder, managedFolder]);
  },
  resolve,
  knownProjects: (query) => {
    const projects = valueAt(query.files.json(pathsOf(query).userFile).value, 'projects');
    return Object.keys(isRecord(projects) ? projects : {});
  },
  localEntry: (query, name) => {
    const { userFile, key } = pathsOf(query);
    return { scope: 'local', file: userFile, path: ['projects', key, 'mcpServers', name] };
  },
  recognise,
  sessions: readSessions,
  logs: { find: findLogs, parse: parseLogLine, namesConnections: true, serverNames: loggedServers, parseDetails },
  usage,
  capabilities: { roots: { listChanged: true }, elicitation: { form: {}, url: {} } },
  accepts,
  qualify: (server, tool) => [fullName(server, tool)],
  afterDeath: (mode) => (mode === 'headless' ? 'respawns' : 'stays-dead'),
  reconnect: (server) => `run /mcp reconnect ${server} in the agent`,
  fields: { command: 'split', env: 'env' },
};
