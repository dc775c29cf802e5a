// Servers that the user names on our own command line, in a file or as a command. No client's files are read for them.
import { basename } from 'node:path';
import { readWrapLine } from '../files/wrap-line.js';
import type { ClientId } from '../model/client.js';
import type { ConfigEntry } from '../model/config-entry.js';
import { inheritedSecrets, secretsInArguments } from '../model/mask.js';
import type { Adapter, ConfigQuery, ResolvedConfig } from './adapter.js';
import { ADAPTERS } from './adapters.js';
import { limitsOf } from './claude-code/accepts.js';
import { claudeCode } from './claude-code/adapter.js';
import { dialectOf, readFields } from './claude-code/entries.js';
import { serverList } from './claude-code/sources.js';
import { readServerTable, tableIssues } from './shared/config-file.js';
import { NO_FILTER } from './shared/tool-filter.js';

export type GivenServers =
  | { readonly kind: 'file'; readonly file: string }
  | { readonly kind: 'command'; readonly name: string; readonly words: readonly string[] };

type GivenEntries = Pick<ResolvedConfig, 'entries' | 'issues' | 'sources'>;

/** Stands in for the file of a server that is given as a command. */
const COMMAND_LINE = 'the command line';
/** Words of a command that do not say which server it starts: runners, flags and assignments. */
const NOT_A_NAME = /^(?:env|node|npx|tsx|bunx?|deno|python[\d.]*|uvx?|pipx|poetry|docker|run|(?:ba)?sh)$|^-|=/;

/** The name of a server that has no entry: `hub` for `python -m hub` and for `node dist/hub.js`. */
export function nameOfCommand(words: readonly string[]): string {
  const wrapperName = readWrapLine(words)?.name;
  if (wrapperName) return wrapperName;
  const word = words.find((one) => !NOT_A_NAME.test(one) && !NOT_A_NAME.test(basename(one)));
  return /^([\w-]+)(?:[.@:][\w.-]*)?$/.exec(basename(word ?? ''))?.[1] ?? 'server';
}

function fileEntries(file: string, client: ClientId, { host, files, project }: ConfigQuery): GivenEntries {
  const table = serverList(files.json(file), 'flag');
  const entries = readServerTable(table, readFields, dialectOf(host.env, project));
  return {
    entries: entries.map((entry) => ({
      ...entry,
      given: 'file',
      limits: client === 'claude-code' ? limitsOf(entry, host.env) : undefined,
    })),
    issues: [...(table.issue ? [table.issue] : []), ...tableIssues(table)],
    sources: [file],
  };
}

/** The shell has expanded the words already, so they are run as they are. */
function commandEntries(name: string, words: readonly string[], { host, project }: ConfigQuery): GivenEntries {
  const [command = '', ...args] = words;
  const entry: ConfigEntry = {
    key: COMMAND_LINE,
    name,
    scope: 'flag',
    given: 'command',
    file: COMMAND_LINE,
    path: [name],
    state: 'active',
    raw: {},
    written: { transport: 'stdio', words, env: {} },
    launch: { transport: 'stdio', command, args, env: {}, inherited: host.env, cwd: project },
    secrets: [...secretsInArguments(words), ...inheritedSecrets(host.env)],
    issues: [],
    fromProject: false,
    locked: 'it is given on the command line',
  };
  return { entries: [entry], issues: [], sources: [] };
}

/**
 * Adapters that read only what was given, and judge it as these clients would, or else as Claude Code. Each file has
 * its own: a fleet keeps a file for each role, and one role's entry does not hide another's.
 */
export function givenAdapters(given: readonly GivenServers[], clients: readonly ClientId[]): Adapter[] {
  const judges = clients.length > 0 ? ADAPTERS.filter(({ id }) => clients.includes(id)) : [claudeCode];
  return judges.flatMap((client) =>
    given.map(
      (source): Adapter => ({
        ...client,
        givenIn: source.kind === 'file' ? source.file : COMMAND_LINE,
        fields: claudeCode.fields,
        knownProjects: undefined,
        resolve: (query) => ({
          ...(source.kind === 'file'
            ? fileEntries(source.file, client.id, query)
            : commandEntries(source.name, source.words, query)),
          trusted: query.trustProject,
          viewTools: NO_FILTER,
        }),
      }),
    ),
  );
}
