import { join } from 'node:path';
import { isRecord, valueAt } from '../../model/record.js';
import type { Adapter, RecordedSession } from '../adapter.js';
import { recognise } from './recognise.js';
import { findLogs } from './log-files.js';
import { parseLogLine } from './log-lines.js';
import { configFolderOf, pathsOf } from './paths.js';
import { resolve } from './resolve.js';
import { prepareSubagents } from './subagents.js';
import { fullName } from './tools.js';

function sessionOf(value: unknown): RecordedSession[] {
  if (!isRecord(value) || typeof value.pid !== 'number' || typeof value.cwd !== 'string') return [];
  const { procStart, sessionId, entrypoint } = value;
  return [
    {
      pid: value.pid,
      project: value.cwd,
      startKey: typeof procStart === 'string' || typeof procStart === 'number' ? String(procStart) : undefined,
      session: typeof sessionId === 'string' ? sessionId : undefined,
      mode: typeof entrypoint !== 'string' ? 'unknown' : entrypoint === 'cli' ? 'interactive' : 'headless',
    },
  ];
}

export const claudeCode: Adapter = {
  id: 'claude-code',
  installed: (query) => {
    const { userFile, configFolder, managedFolder } = pathsOf(query);
    return [userFile, configFolder, managedFolder].some((path) => query.files.exists(path));
  },
  prepare: prepareSubagents,
  resolve,
  knownProjects: (query) => {
    const projects = valueAt(query.files.json(pathsOf(query).userFile).value, 'projects');
    return Object.keys(isRecord(projects) ? projects : {});
  },
  recognise,
  sessions: (host, files) => {
    const folder = join(configFolderOf(host), 'sessions');
    // A `.key` file lies beside each of these. It is a secret, and is never opened.
    const names = files.names(folder).filter((name) => /^\d+\.json$/.test(name));
    return names.flatMap((name) => sessionOf(files.json(join(folder, name)).value));
  },
  logs: { find: findLogs, parse: parseLogLine, namesConnections: true },
  capabilities: { roots: { listChanged: true }, elicitation: { form: {}, url: {} } },
  qualify: (server, tool) => [fullName(server, tool)],
  afterDeath: (mode) => (mode === 'headless' ? 'respawns' : 'stays-dead'),
  reconnect: (server) => `run /mcp reconnect ${server} in the agent`,
  fields: { command: 'split', env: 'env' },
};
