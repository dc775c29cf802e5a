// Finds instances of stdio servers whose agent has ended.
import type { Host } from '../../model/host.js';
import { type ProcessRow, processKey } from '../../model/process.js';
import { oneLine } from '../../model/text.js';
import { osOf } from '../../os/index.js';
import { MATCH } from '../../analysis/commands/match.js';
import type { ProcessTable } from '../../os/process-table.js';
import { instanceOf } from './process-tree.js';
import type { ProcessMatcher } from './process-matcher.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { TrackingPass } from './tracking-pass.js';

/** A server has this long to clean up after its agent, and a wrapper's has at most five seconds. */
const CLEAN_UP_MS = 6000;
/** In a container, process 1 may be an agent that we do not know, and its children its live servers. */
const RUNTIME = /^(?:node|bun|deno|python[\d.]*|java|ruby|MainThread)$/;

type OrphanCandidate = { readonly serverId: string; readonly dueAt: number; reported: boolean };

export class OrphanTracker {
  readonly #host: Host;
  readonly #table: ProcessTable;
  readonly #matcher: ProcessMatcher;
  /** The processes seen in agents' instances. If a launcher dies, its child may match no entry and is known only from here. */
  readonly #descendants = new Map<string, { readonly row: ProcessRow; readonly serverId: string }>();
  #candidates = new Map<string, OrphanCandidate>();
  #hasPolled = false;
  /** Processes already found to match none of these servers. */
  #unrelated: { configuredServers?: readonly ConfiguredServer[]; rows: WeakSet<ProcessRow> } = { rows: new WeakSet() };
  /** Processes that match a server, but were not started by an agent or still have a use. */
  readonly #purposeful = new WeakSet<ProcessRow>();

  constructor(host: Host, table: ProcessTable, matcher: ProcessMatcher) {
    this.#host = host;
    this.#table = table;
    this.#matcher = matcher;
  }

  /** Call after the other trackers: a process that they have found is no orphan. */
  async track(configuredServers: readonly ConfiguredServer[], pass: TrackingPass): Promise<void> {
    if (this.#unrelated.configuredServers !== configuredServers)
      this.#unrelated = { configuredServers, rows: new WeakSet() };
    const placed = new Set<number>();
    for (const configured of configuredServers) {
      for (const { tree, agentPid } of pass.resultFor(configured).instances) {
        for (const { row } of tree) placed.add(row.pid);
        // Deeper down are the browsers and daemons that a server starts to outlive it.
        const chain = tree.filter(({ depth }, index) => depth === index && agentPid !== null);
        for (const { row } of chain)
          this.#descendants.set(processKey(row), { row, serverId: configured.registered.id });
      }
    }
    for (const [key, { row }] of this.#descendants) if (!this.#table.has(row)) this.#descendants.delete(key);

    const adopted = this.#table.all().filter((row) => !placed.has(row.pid) && this.#isAdopted(row));
    const servers = await this.#serversOf(adopted, configuredServers);
    await this.#findPurposeful([...servers.keys()].filter((row) => this.#needsLook(row, pass.now)));

    const candidates = new Map<string, OrphanCandidate>();
    for (const [row, configured] of servers) {
      if (this.#purposeful.has(row)) continue;
      const key = processKey(row);
      // An orphan that the first poll finds may be days old. Any other has only just lost its parent.
      const dueAt = pass.now + (this.#hasPolled ? CLEAN_UP_MS : 0);
      const candidate = this.#candidates.get(key) ?? { serverId: configured.registered.id, dueAt, reported: false };
      candidates.set(key, candidate);
      if (pass.now < candidate.dueAt) pass.wakeAt(candidate.dueAt);
      else this.#addOrphan(row, configured, candidate, pass);
    }
    this.#candidates = candidates;
    this.#hasPolled = true;
  }

  #addOrphan(row: ProcessRow, configured: ConfiguredServer, candidate: OrphanCandidate, pass: TrackingPass): void {
    const instance = instanceOf(row, this.#table, pass.wrappers, 'none');
    pass.resultFor(configured).instances.push({ ...instance, agentPid: null, state: 'orphan' });
    if (candidate.reported) return;
    candidate.reported = true;
    const { id, name } = configured.registered;
    const message = `process ${row.pid} outlived its agent`;
    pass.report({
      at: pass.now,
      server: oneLine(name),
      serverId: id,
      kind: 'orphan',
      source: 'process',
      severity: 'warning',
      message,
      identity: processKey(row),
    });
  }

  #isAdopted(row: ProcessRow): boolean {
    const parent = this.#table.get(row.parentPid);
    // Under a subreaper, a process that we knew has a new parent that is not 1.
    const before = this.#descendants.get(processKey(row))?.row;
    if (before && before.parentPid !== row.parentPid) return true;
    return row.parentPid === 1 ? !RUNTIME.test(parent?.name ?? '') : parent?.name === 'systemd';
  }

  /** The server that each of the processes is an instance of, if any. */
  async #serversOf(
    rows: readonly ProcessRow[],
    configuredServers: readonly ConfiguredServer[],
  ): Promise<Map<ProcessRow, ConfiguredServer>> {
    const knownId = (row: ProcessRow): string | undefined =>
      (this.#candidates.get(processKey(row)) ?? this.#descendants.get(processKey(row)))?.serverId;
    const open = rows.filter((row) => !this.#purposeful.has(row));
    const fresh = open.filter((row) => knownId(row) === undefined && !this.#unrelated.rows.has(row));
    const alike = fresh.filter((row) => configuredServers.some((server) => this.#fit(row, server) > MATCH.none));
    const folders = await osOf(this.#host).workingFolders(alike.map(({ pid }) => pid));
    const servers = new Map<ProcessRow, ConfiguredServer>();
    for (const row of open) {
      const id = knownId(row);
      const server = alike.includes(row)
        ? configuredServers.find((one) => this.#isInstance(row, folders.get(row.pid), one))
        : id && configuredServers.find(({ registered }) => registered.id === id);
      if (server) servers.set(row, server);
      else if (id === undefined) this.#unrelated.rows.add(row);
    }
    return servers;
  }

  #fit(row: ProcessRow, { registered }: ConfiguredServer): number {
    return Math.max(MATCH.none, ...registered.entries.map((entry) => this.#matcher.fit(entry, row)));
  }

  #isInstance(row: ProcessRow, folder: string | undefined, server: ConfiguredServer): boolean {
    const fit = this.#fit(row, server);
    if (fit === MATCH.none) return false;
    const { configs, entries } = server.registered;
    // `node server.js` in another folder is another program.
    const anywhere = fit > MATCH.likely && row.argv.slice(1).some((word) => /^[/@]/.test(word));
    const here = configs.some(
      ({ project, winner }) =>
        folder === project || (winner?.launch?.transport === 'stdio' && folder === winner.launch.cwd),
    );
    const own = entries.some(({ scope }) => scope === 'user' || scope === 'plugin');
    return here || (anywhere && own);
  }

  /** Where a look runs `lsof`, a process gets one when it is found, and one more before it is called an orphan. */
  #needsLook(row: ProcessRow, now: number): boolean {
    const candidate = this.#candidates.get(processKey(row));
    if (!candidate || osOf(this.#host).fastLookups) return true;
    return !candidate.reported && now >= candidate.dueAt;
  }

  /** Notes the processes that a person or a service manager started, and those that serve a port. */
  async #findPurposeful(rows: readonly ProcessRow[]): Promise<void> {
    const os = osOf(this.#host);
    const treeOf = (row: ProcessRow): number[] => this.#table.tree(row).map((one) => one.row.pid);
    const piped = new Set(await os.pipeReaders(rows.map(({ pid }) => pid)));
    const listening = new Set(await os.listeners(rows.filter(({ pid }) => piped.has(pid)).flatMap(treeOf)));
    const serviceOf = os.createServiceLookup();
    for (const row of rows) {
      const runsOnPurpose =
        !piped.has(row.pid) ||
        treeOf(row).some((pid) => listening.has(pid)) ||
        (!this.#descendants.has(processKey(row)) && (await serviceOf(row, [])) !== undefined);
      if (runsOnPurpose) this.#purposeful.add(row);
    }
  }
}
