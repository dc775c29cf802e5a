// Tells when findings are raised and cleared, across monitors that come and go and do not all look equally hard.
import type { HistoryRecord, StoredFinding } from '../../model/history.js';
import { shortHash } from '../../model/short-hash.js';
import type { Finding, Server, Snapshot } from '../../model/snapshot.js';
import type { MonitorOptions } from '../options.js';
import { isInScope } from './history-reader.js';

/** A record that has yet to get its time, id and writer. */
export type FindingRecord = Omit<HistoryRecord, 'at' | 'id'> & { readonly finding: StoredFinding };

const hasProbeResult = (server: Server | undefined): boolean => Boolean(server?.tools ?? server?.probe.at);

export class FindingChanges {
  readonly #options: MonitorOptions;
  readonly #flags: string;
  #current = new Map<string, FindingRecord>();

  constructor(options: MonitorOptions) {
    const { production, trustProject, whitelists = [] } = options;
    this.#options = options;
    this.#flags = shortHash(JSON.stringify([production, trustProject, whitelists.map(({ file }) => file)]));
  }

  /** The warnings and errors that have come and gone since the last snapshot. */
  since(snapshot: Snapshot): FindingRecord[] {
    const before = this.#current;
    this.#current = new Map();
    const told = new Set<unknown>();
    for (const finding of snapshot.findings.filter(({ severity }) => severity !== 'info')) {
      const record = this.#recordOf(finding, snapshot, told);
      let { key } = record.finding;
      while (this.#current.has(key)) key += '+';
      this.#current.set(key, { ...record, finding: { ...record.finding, key } });
    }
    const raised = [...this.#current].filter(([key, { severity }]) => before.get(key)?.severity !== severity);
    // A project drops out of sight when its last agent ends. That mends nothing in its files.
    const gone = [...before.values()].filter((one) => one.agentPid !== undefined || this.#isInSight(one, snapshot));
    return [...this.#cleared(gone), ...raised.map(([, record]) => record)];
  }

  /** Of the findings that other runs left standing in these records, those that this snapshot shows to be over. */
  clearedOf(records: readonly HistoryRecord[], snapshot: Snapshot): FindingRecord[] {
    const latest = new Map(
      records.flatMap(({ finding, ...rest }) => (finding ? [[finding.key, { ...rest, finding }] as const] : [])),
    );
    const standing = [...latest.values()].filter(({ kind }) => kind === 'raised');
    return this.#cleared(standing.filter((record) => this.#canJudge(record, snapshot)));
  }

  #cleared(records: readonly FindingRecord[]): FindingRecord[] {
    return records
      .filter(({ finding }) => !this.#current.has(finding.key))
      .map((record) => ({ ...record, kind: 'cleared', severity: 'info', fix: undefined }));
  }

  #isInSight({ project, finding: { file } }: FindingRecord, { projects, files }: Snapshot): boolean {
    if (project !== undefined) return projects.includes(project);
    return files.some((one) => one.file === file);
  }

  #canJudge(record: FindingRecord, snapshot: Snapshot): boolean {
    const { host, servers, clients, live } = this.#options;
    const { flags, needs } = record.finding;
    const server = snapshot.servers.find(({ id }) => id === record.serverId);
    const isMet = (need: string): boolean => (need === 'probe' ? !server || hasProbeResult(server) : live === true);
    return (
      flags === this.#flags &&
      record.host === host.name &&
      isInScope({ servers, clients, projects: [] }, { ...record, at: 0, id: '' }) &&
      this.#isInSight(record, snapshot) &&
      needs.every(isMet)
    );
  }

  /** `told` has the connections whose finding has been met already: two agents' findings may read the same. */
  #recordOf(finding: Finding, snapshot: Snapshot, told: Set<unknown>): FindingRecord {
    const { rule, severity, message, fix, cause, file, serverId } = finding;
    const { host, live } = this.#options;
    const server = snapshot.servers.find(({ id }) => id === serverId);
    const connection = server?.connections.find((one) => one.evidence === message && !told.has(one));
    told.add(connection);
    const agent = snapshot.agents.find(({ pid }) => pid === connection?.agentPid);
    const owner = snapshot.files.find((one) => one.file === file);
    // A client's file counts once for all projects, since most are the user's own.
    const project = server?.project ?? (owner ? undefined : snapshot.projects[0]);
    const key = shortHash([host.name, rule, serverId ?? finding.server, project, file, agent?.pid].join('\0'));
    const needs = agent ? [] : [...(hasProbeResult(server) ? ['probe'] : []), ...(live ? ['live'] : [])];
    return {
      kind: 'raised',
      source: 'monitor',
      severity,
      server: finding.server,
      serverId,
      message,
      cause,
      fix,
      host: host.name,
      agentPid: agent?.pid,
      sessionId: agent?.sessionId,
      project,
      client: agent?.client ?? server?.client ?? owner?.client,
      finding: { rule, file, key, flags: this.#flags, needs },
    };
  }
}
