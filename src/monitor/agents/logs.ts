import type { CallReader, LineParser, LogQuery, LogRecord } from '../../clients/adapter.js';
import type { RegisteredServer, ClientConfig } from '../../clients/discovery.js';
import type { Files } from '../../files/files.js';
import { diagnose, isRedacted } from '../../model/causes/diagnose.js';
import { CallsInFlight } from './calls-in-flight.js';
import { advance, inContext, NO_CONNECTION } from './logged-connection.js';
import type { LoggedConnection } from '../../model/connection.js';
import { Tail } from '../../files/tail.js';
import { callFields } from '../../model/history.js';
import type { Host } from '../../model/host.js';
import { START_TIME_TOLERANCE_MS, processKey } from '../../model/process.js';
import type { Severity } from '../../model/rules.js';
import { oneLine } from '../../model/text.js';
import { safeToolName } from '../../model/tool-definition.js';
import type { RawEvent } from '../../model/observations.js';
import { timeSlice } from '../time-slice.js';
import type { FoundAgent } from './finder.js';

/** The kinds of log record that become events, each with its severity. */
const EVENT_SEVERITIES: Partial<Record<LogRecord['kind'], Severity>> = {
  connected: 'info',
  'connect-failed': 'error',
  'gave-up': 'error',
  closed: 'warning',
  'list-failed': 'error',
  'call-broke': 'warning',
  'call-hanging': 'info',
  'call-timed-out': 'warning',
  'transport-error': 'warning',
  'stdout-noise': 'warning',
};

const MAX_ENDED_AGENTS = 100;
const MAX_STDERR_LINES = 20;

type FollowedLog = {
  readonly tail: Tail;
  readonly agent: FoundAgent;
  readonly parse: LineParser;
  /** Undefined for a log that all of the agent's servers share. */
  readonly server?: string;
  readonly servers: ReadonlyMap<string, RegisteredServer>;
};

type FollowedCalls = Pick<FollowedLog, 'agent' | 'servers'> & { readonly read: CallReader; readonly query: LogQuery };

/** Follows what clients log about their servers. Only live agents count, so an old session's errors raise no finding. */
export class AgentLogs {
  readonly #host: Host;
  readonly #report: (rawEvent: RawEvent) => void;
  #followed = new Map<string, FollowedLog>();
  #calls = new Map<string, FollowedCalls>();
  /** The live agents and the latest to have ended, whose logs must never be taken for another's. */
  #seen: readonly FoundAgent[] = [];
  #connections = new Map<string, Map<string, LoggedConnection>>();
  #inFlight = new Map<string, Map<string, CallsInFlight>>();

  constructor(host: Host, report: (rawEvent: RawEvent) => void) {
    this.#host = host;
    this.#report = report;
  }

  connection(agent: Pick<FoundAgent, 'process'>, server: string): LoggedConnection {
    return this.#connections.get(processKey(agent.process))?.get(server) ?? NO_CONNECTION;
  }

  /** What the log shows of a server that died at this time: the calls in flight, and its last stderr. Masked. */
  lastWords(agent: FoundAgent, server: RegisteredServer, at: number): Pick<RawEvent, 'tool' | 'tools' | 'stderr'> {
    const { stderr } = this.connection(agent, server.name);
    const lines = server.masker
      .text(stderr)
      .split('\n')
      .map((line) => oneLine(line))
      .filter(Boolean);
    return { ...callFields(this.#callsOf(agent, server).at(at)), stderr: lines.slice(-MAX_STDERR_LINES) };
  }

  #callsOf({ process }: FoundAgent, { name }: RegisteredServer): CallsInFlight {
    const byServer = this.#inFlight.get(processKey(process));
    const calls = byServer?.get(name) ?? new CallsInFlight();
    byServer?.set(name, calls);
    return calls;
  }

  /** Call when the agents, the servers or the log folders have changed. */
  follow(
    files: Files,
    agents: readonly FoundAgent[],
    clientConfigs: readonly ClientConfig[],
    all: readonly RegisteredServer[],
  ): void {
    const followed = new Map<string, FollowedLog>();
    const calls = new Map<string, FollowedCalls>();
    const live = new Set(agents.map(({ process }) => processKey(process)));
    const ended = this.#seen.filter(({ process }) => !live.has(processKey(process)));
    this.#seen = [...ended.slice(-MAX_ENDED_AGENTS), ...agents];
    for (const agent of agents) {
      const owner = processKey(agent.process);
      const isOfAgent = (config: ClientConfig): boolean =>
        config.agent !== undefined && processKey(config.agent.process) === owner;
      const { logs, followCalls } = clientConfigs.find(isOfAgent)?.adapter ?? {};
      const servers = new Map(all.filter(({ configs }) => configs.some(isOfAgent)).map((one) => [one.name, one]));
      const others = this.#seen.filter((other) => other !== agent && other.client === agent.client);
      const query = { host: this.#host, files, agent, others, servers: [...servers.keys()] };
      if (followCalls && servers.size > 0)
        calls.set(owner, { agent, servers, query, read: this.#calls.get(owner)?.read ?? followCalls() });
      if (!logs) continue;
      for (const { file, server } of logs.find(query)) {
        const key = `${owner}\0${file}\0${server}`;
        const before = this.#followed.get(key);
        followed.set(key, {
          tail: before?.tail ?? new Tail(file),
          agent,
          parse: before?.parse ?? logs.createParser?.() ?? logs.parse,
          server,
          servers,
        });
      }
    }
    this.#followed = followed;
    this.#calls = calls;
    this.#inFlight = new Map([...live].map((key) => [key, this.#inFlight.get(key) ?? new Map()]));
    this.#connections = new Map(
      agents.map(({ process }) => [processKey(process), this.#connections.get(processKey(process)) ?? new Map()]),
    );
  }

  /** Reads the new lines of every log. Resolves to whether any was about a server. */
  async read(): Promise<boolean> {
    const pause = timeSlice();
    let changed = false;
    for (const { tail, agent, parse, server: name, servers } of this.#followed.values()) {
      for (const line of tail.read()) {
        await pause();
        const record = parse(line);
        if (record && this.#take(agent, servers.get(record.server ?? name ?? ''), record)) changed = true;
      }
    }
    for (const { agent, servers, read, query } of this.#calls.values()) {
      await pause();
      for (const record of await read(query))
        if (this.#take(agent, servers.get(record.server ?? ''), record)) changed = true;
    }
    return changed;
  }

  /** Returns whether the record was about this agent's time and one of its servers. */
  #take(agent: FoundAgent, server: RegisteredServer | undefined, record: LogRecord): boolean {
    if (!server || record.at < agent.process.startedAt - START_TIME_TOLERANCE_MS) return false;
    const before = this.connection(agent, server.name);
    const meant = inContext(before, record);
    const connection = advance(before, meant);
    this.#connections.get(processKey(agent.process))?.set(server.name, connection);
    const tool = record.tool && safeToolName(record.tool, server.masker);
    this.#callsOf(agent, server).take(meant, tool);
    this.#reportRecord(agent, server, { ...meant, tool }, connection);
    return true;
  }

  #reportRecord(
    agent: FoundAgent,
    server: RegisteredServer,
    { kind: logged, at, text, tool }: LogRecord,
    { stderr, state }: LoggedConnection,
  ): void {
    const severity = EVENT_SEVERITIES[logged];
    const kind = logged === 'list-failed' || logged === 'call-broke' ? 'transport-error' : logged;
    // A remote connection closes whenever it is renewed. A stdio one that closes unasked is a death.
    const death = kind === 'closed' && state === 'dropped' && server.main.winner?.launch?.transport === 'stdio';
    if (!severity || (kind === 'closed' && !death)) return;
    const own = death ? `closed its connection to agent ${agent.label}` : `connected to agent ${agent.label}`;
    const failed = kind === 'connect-failed';
    const isRemote = server.main.winner?.launch?.transport !== 'stdio';
    const diagnosis =
      failed || kind === 'transport-error'
        ? diagnose({ phase: failed ? 'start' : 'running', error: text, stderr: failed ? stderr : '', isRemote })
        : undefined;
    const named = diagnosis?.cause === 'unknown' ? undefined : diagnosis;
    const said = named?.evidence && isRedacted(text) ? `${named.summary} (${named.evidence})` : text;
    this.#report({
      at,
      server: oneLine(server.name),
      serverId: server.id,
      owner: processKey(agent.process),
      kind,
      source: 'client-log',
      severity,
      death,
      identity: `${tool} ${text}`,
      ...callFields(tool ? [tool] : []),
      message: death || kind === 'connected' ? own : oneLine(server.masker.text(said), 200),
      cause: named?.cause,
      remedy: named && server.masker.text(named.remedy),
    });
  }
}
