// Works out the servers of agents on the Agent SDK, which are in no file: the logs name them, and the process table and
// our wrappers' journals give their commands.
import { isDeepStrictEqual } from 'node:util';
import type { ClientLogs, LoggedDetails } from '../../clients/adapter.js';
import { ADAPTERS } from '../../clients/adapters.js';
import { Files } from '../../files/files.js';
import { Tail } from '../../files/tail.js';
import { firstLine } from '../../files/text-file.js';
import { type CodeServer, isSameServerName } from '../../model/code-server.js';
import type { LoggedConnection } from '../../model/connection.js';
import type { Host } from '../../model/host.js';
import { type ProcessRow, processKey } from '../../model/process.js';
import { osOf } from '../../os/index.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { FoundAgent } from './finder.js';
import { advance, inContext, NO_CONNECTION } from './logged-connection.js';
import { pairStarts } from './pair-starts.js';
import { wrappedServers } from './wrapper-clients.js';

/** By this time after a start, the lines about all starts near it have reached the disk. */
const SETTLED_MS = 5000;

type ServerLog = {
  readonly name: string;
  readonly tail: Tail;
  readonly logs: ClientLogs;
  details: LoggedDetails;
  connection: LoggedConnection;
  /** The process of its latest start, which may have ended since. */
  process?: ProcessRow;
  /** It was paired while every start had a process and none was left over, so by order alone and not by times. */
  isCertain?: boolean;
  /** The last command line seen, which outlasts the process. */
  words: readonly string[];
};

function isClosed({ connection: { state } }: ServerLog): boolean {
  return state === 'failed' || state === 'dropped' || state === 'released';
}

/** Only a stdio server is started without a transport being named. */
function isStdio({ details }: ServerLog): boolean {
  return details.transport === undefined && details.spawnedAt !== undefined;
}

function take(log: ServerLog, line: string): void {
  const record = log.logs.parse(line);
  if (record) log.connection = advance(log.connection, inContext(log.connection, record));
  const details = log.logs.parseDetails?.(line) ?? {};
  if (details.spawnedAt !== undefined) log.process = undefined;
  log.details = { ...log.details, ...details };
}

/**
 * A pairing is a guess, and a command that is no server's must never be run again. Claude Code keeps its servers in its
 * own process group, and gives each hook and shell command another.
 */
function hasExactCommand({ connection, process, words }: ServerLog, host: Host): boolean {
  if (connection.state !== 'connected' || !process) return false;
  return isDeepStrictEqual(osOf(host).fastLookups?.commandBesideParent(process.pid), words);
}

function describe(log: ServerLog, host: Host): CodeServer {
  const { name, details, process, words } = log;
  if (isStdio(log))
    return {
      name,
      transport: 'stdio',
      words,
      processes: process ? [process] : [],
      isExact: hasExactCommand(log, host),
    };
  const { transport, url = '', isComplete = false } = details;
  return transport ? { name, transport, url, isComplete } : { name, transport: 'in-process' };
}

export class CodeServerFinder {
  readonly #host: Host;
  readonly #table: ProcessTable;
  readonly #files = new Files();
  #followed: readonly FoundAgent[] = [];
  /** By agent, then by log file. */
  #logs = new Map<string, Map<string, ServerLog>>();
  #result: readonly FoundAgent[] = [];

  constructor(host: Host, table: ProcessTable) {
    this.#host = host;
    this.#table = table;
  }

  /** The same agents, with `codeServers` for those that have any. The same array again while nothing has changed. */
  addTo(agents: readonly FoundAgent[]): readonly FoundAgent[] {
    const mustFollow = this.#files.changed() || agents !== this.#followed;
    if (mustFollow) this.#follow(agents);
    let changed = mustFollow;
    for (const log of [...this.#logs.values()].flatMap((ofAgent) => [...ofAgent.values()])) {
      const { details, connection } = log;
      const lines = log.tail.read();
      for (const line of lines) take(log, line);
      changed ||=
        lines.length > 0 && (connection.state !== log.connection.state || !isDeepStrictEqual(details, log.details));
    }
    if (changed) this.#result = agents.map((agent) => this.#withServers(agent));
    return this.#result;
  }

  #follow(agents: readonly FoundAgent[]): void {
    const [host, files] = [this.#host, this.#files];
    const all = new Map<string, Map<string, ServerLog>>();
    for (const agent of agents) {
      const logs = agent.program ? ADAPTERS.find(({ id }) => id === agent.client)?.logs : undefined;
      if (!logs?.serverNames) continue;
      const others = agents.filter((other) => other !== agent && other.client === agent.client);
      const query = { host, files, agent, others };
      const before = this.#logs.get(processKey(agent.process));
      const open = (file: string, name: string): ServerLog => {
        const log: ServerLog = { name, tail: new Tail(file), logs, details: {}, connection: NO_CONNECTION, words: [] };
        // A long log is read from part-way, and it is the first line that tells the transport.
        take(log, firstLine(file));
        return log;
      };
      const found = logs.find({ ...query, servers: logs.serverNames(query) });
      all.set(
        processKey(agent.process),
        new Map(found.map(({ file, server = '' }) => [file, before?.get(file) ?? open(file, server)])),
      );
    }
    files.forgetUnused();
    this.#logs = all;
    this.#followed = agents;
  }

  #withServers(agent: FoundAgent): FoundAgent {
    if (!agent.program) return agent;
    const files = this.#logs.get(processKey(agent.process))?.values() ?? [];
    const logs = [...new Map([...files].map((log) => [log.name, log])).values()];
    const wrapped = wrappedServers(agent.wrappers);
    const topsOf = (server: CodeServer): readonly ProcessRow[] =>
      server.transport === 'stdio' ? server.processes : [];
    const named = wrapped.filter(({ name }) => logs.some((log) => isSameServerName(log.name, name)));
    const rest = logs.filter((log) => !named.some(({ name }) => isSameServerName(log.name, name)));
    const taken = named.flatMap(topsOf).map(processKey);
    this.#pair(
      rest.filter(isStdio),
      this.#table.childrenOf(agent.process.pid).filter((row) => !taken.includes(processKey(row))),
    );
    // A wrapper's `--name` need not be the name in the code. With no logs at all, the journals are all there is.
    return {
      ...agent,
      codeServers: logs.length > 0 ? [...named, ...rest.map((log) => describe(log, this.#host))] : wrapped,
    };
  }

  #pair(logs: readonly ServerLog[], children: readonly ProcessRow[]): void {
    const now = this.#host.now();
    // A death is logged late. If the wrong server was taken for dead meanwhile, the one that is has a live process.
    const contradicted = logs.some((log) => isClosed(log) && log.process && this.#table.has(log.process));
    const isKept = ({ process, details, isCertain }: ServerLog): boolean =>
      !contradicted && process !== undefined && (isCertain || now - (details.spawnedAt ?? now) > SETTLED_MS);
    const kept = logs.filter(isKept).flatMap(({ process }) => (process ? processKey(process) : []));
    const open = logs.filter((log) => !isKept(log) && (contradicted || !log.process || !isClosed(log)));
    const candidates = children.filter((row) => !kept.includes(processKey(row)));
    const paired = pairStarts(
      open.map((log) => ({
        name: log.name,
        spawnedAt: log.details.spawnedAt ?? 0,
        settledAt: log.connection.state === 'failed' ? log.connection.since : log.connection.connectedAt,
        isClosed: isClosed(log),
        earlierPid: log.process?.pid,
      })),
      candidates,
    );
    for (const log of open) {
      log.isCertain = paired.size === open.length && paired.size === candidates.length;
      const wasMistaken = log.process && this.#table.has(log.process);
      log.process = paired.get(log.name) ?? (wasMistaken ? undefined : log.process);
      log.words = log.process?.argv ?? (wasMistaken ? [] : log.words);
    }
  }
}
