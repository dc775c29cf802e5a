// Cline has one file of servers, which its CLI and its editor extension share.
import { basename, join } from 'node:path';
import type { AgentTraits } from '../../model/agent.js';
import type { ProcessRow } from '../../model/process.js';
import type { Adapter, ConfigQuery, ResolvedConfig } from '../adapter.js';
import { hasOption, scriptLine } from '../shared/command-line.js';
import {
  checkLayer,
  disableIf,
  entriesOf,
  type FileSyntax,
  invalidateAll,
  issuesAndSources,
} from '../shared/layers.js';
import { misplacedEntries, unreadEntries } from '../shared/misplaced.js';
import { NO_FILTER } from '../shared/tool-filter.js';
import { accepts } from './accepts.js';
import { followCalls } from './live-calls.js';
import { entryReader, form, TITLE } from './entries.js';
import { clineFolder, dataFile, settingsFile, toolPrefix } from './sources.js';

const SYNTAX: FileSyntax = {
  title: TITLE,
  accepts: [],
  unconfirmed: { empty: 'info' },
  consequence: 'Cline drops this whole file.',
};

function resolve(query: ConfigQuery): ResolvedConfig {
  const { files, project } = query;
  const file = settingsFile(query);
  const layers = [checkLayer({ scope: 'user', document: files.json(file), path: ['mcpServers'] }, SYNTAX)];
  const read = entryReader(query);
  const found = entriesOf(layers, read);
  const entries = found.map((entry) => disableIf(entry, entry.raw.disabled === true && '"disabled": true'));
  const unread = { reason: "Cline's manual names this file, but its CLI does not read it", read, files };
  return {
    ...issuesAndSources(layers, [file]),
    entries: [
      // The file is checked as a whole.
      ...(found.some(({ state }) => state === 'invalid') ? invalidateAll(entries, TITLE) : entries),
      ...misplacedEntries(layers, read, { title: TITLE, onlyServers: true }),
      ...unreadEntries(join(clineFolder(query), 'mcp.json'), 'user', { ...unread, belongsIn: file }),
      ...unreadEntries(join(project, '.cline', 'mcp.json'), 'project', unread),
    ],
    trusted: query.trustProject,
    viewTools: NO_FILTER,
  };
}

const NOT_A_SESSION =
  /^(?:auth|config|plugin|skill|connect|mcp|doctor|history|h|hook|schedule|hub|update|version|kanban|--(?:update|kanban))$/;

/** A session runs its servers itself, or leaves that to the hub, which serves many sessions and outlives them. */
function recognise({ argv }: ProcessRow): AgentTraits | undefined {
  const [program = '', ...args] = scriptLine(argv);
  if (!/^\.?cline$/.test(basename(program)) || NOT_A_SESSION.test(args[0] ?? '')) return undefined;
  // Its -v is --verbose.
  if (hasOption(args, '-h', '--help', '-V', '--version')) return undefined;
  if (hasOption(args, '--cline-hub-daemon', '--acp')) return { mode: 'unknown', servesAllFolders: true };
  return { mode: hasOption(args, '-y', '--yolo', '--json') ? 'headless' : 'interactive' };
}

export const cline: Adapter = {
  id: 'cline',
  installed: (query) => query.files.anyExists([settingsFile(query), dataFile(query, 'settings', 'providers.json')]),
  resolve,
  recognise,
  followCalls,
  capabilities: {},
  accepts,
  qualify: (server, tool) => [toolPrefix(server) + tool.replace(/[^\w-]+/g, '_')],
  afterDeath: (mode) => (mode === 'unknown' ? 'unknown' : 'stays-dead'),
  reconnect: (server) => `start a new session of Cline, or restart ${server} in its editor extension`,
  fields: { command: 'split', env: 'env', form },
};
