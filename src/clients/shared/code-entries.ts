// Turns the servers that a program gave its agent in code into entries, so that they are treated like any other.
import { MATCH, matchEarlierForm, matcherFor } from '../../analysis/commands/match.js';
import { type CodeServer, isSameServerName } from '../../model/code-server.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import { secretsInArguments } from '../../model/mask.js';
import { processKey } from '../../model/process.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';

type Recovered = Pick<
  ConfigEntry,
  'written' | 'launch' | 'secrets' | 'skipProbe' | 'reason' | 'processKeys' | 'bareLaunch'
>;

function recover(server: CodeServer, project: string, { env = {} }: ResolvedConfig): Recovered {
  if (server.transport === 'in-process')
    return { secrets: [], reason: 'it runs inside that program', skipProbe: 'it runs inside the program' };
  if (server.transport === 'stdio') {
    const { transport, words, processes, isExact } = server;
    const [command = '', ...args] = words;
    const launch = { transport, command, args, env: {}, inherited: {}, cwd: project };
    return {
      written: { transport, words, env: {} },
      launch,
      bareLaunch: isExact ? { ...launch, inherited: env } : undefined,
      secrets: secretsInArguments(words),
      reason: words.length > 0 ? undefined : 'its command is not known',
      skipProbe: 'it is given in code, and only that program has its environment; wrap it there to list its tools',
      processKeys: processes.map(processKey),
    };
  }
  const { transport, url, isComplete } = server;
  return {
    written: { transport, url, headers: {} },
    launch: { transport, url, headers: {} },
    secrets: secretsInArguments([url]),
    skipProbe: isComplete ? undefined : 'it is given in code, and only that program has its whole URL and headers',
  };
}

function isSameUrl(a: string, b: string): boolean {
  return !URL.canParse(a) || !URL.canParse(b) || new URL(a).href === new URL(b).href;
}

/** Code beats a file's entry of the same name. It shows only in that the agent runs something else. */
function overrides(server: CodeServer, { launch, written }: ConfigEntry, { files }: ConfigQuery): boolean {
  if (!launch || server.transport === 'in-process') return false;
  if (server.transport !== 'stdio')
    return launch.transport === 'stdio' || (server.isComplete && !isSameUrl(server.url, launch.url));
  if (launch.transport !== 'stdio') return true;
  const fit = matcherFor(launch, files, written?.transport === 'stdio' ? written.words : []);
  const isOther = server.processes.map(
    (row) => fit(row) === MATCH.none && matchEarlierForm(row, launch) <= MATCH.likely,
  );
  return isOther.length > 0 && isOther.every(Boolean);
}

export function withCodeEntries(resolution: ResolvedConfig, query: ConfigQuery): ResolvedConfig {
  const { agent, project } = query;
  if (!agent?.program || !agent.codeServers) return resolution;
  const { client, program, codeServers } = agent;
  const added = codeServers.flatMap((server): ConfigEntry[] => {
    const isNamed = (name: string): boolean => isSameServerName(name, server.name);
    const inFiles = resolution.entries.filter(({ name }) => isNamed(name));
    const active = inFiles.find(({ state }) => state === 'active');
    if (active ? !overrides(server, active, query) : resolution.subagentServers?.some(isNamed)) return [];
    const name = (active ?? inFiles[0])?.name ?? server.name;
    const recovered = recover(server, project, resolution);
    return [
      {
        ...recovered,
        key: JSON.stringify([client, project, program, name, recovered.written]),
        name,
        scope: 'code',
        file: program,
        path: [name],
        state: 'active',
        raw: {},
        issues: [],
        fromProject: false,
        locked: `${program} gives it in code, so change it there`,
      },
    ];
  });
  const shadow = (entry: ConfigEntry): ConfigEntry =>
    entry.state === 'active' && added.some(({ name }) => name === entry.name)
      ? { ...entry, state: 'shadowed', reason: `${program} gives another in code` }
      : entry;
  return { ...resolution, entries: [...added, ...resolution.entries.map(shadow)] };
}
