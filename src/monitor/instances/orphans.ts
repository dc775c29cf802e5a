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

    const candidates = new Map<string, OrphanCandidate>();
    for (const row of this.#table.all()) {
      if (placed.has(row.pid) || !this.#isAdopted(row)) continue;
      const key = processKey(row);
      const serverId =
        this.#candidates.get(key)?.serverId ??
        this.#descendants.get(key)?.serverId ??
        (await this.#serverOf(row, configuredServers));
      const configured = configuredServers.find(({ registered }) => registered.id === serverId);
      if (!configured || (await this.#runsOnPurpose(row))) continue;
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
    });
  }

  #isAdopted(row: ProcessRow): boolean {
    const parent = this.#table.get(row.parentPid);
    // Under a subreaper, a process that we knew has a new parent that is not 1.
    const before = this.#descendants.get(processKey(row))?.row;
    if (before && before.parentPid !== row.parentPid) return true;
    return row.parentPid === 1 ? !RUNTIME.test(parent?.name ?? '') : parent?.name === 'systemd';
  }

  async #serverOf(row: ProcessRow, configuredServers: readonly ConfiguredServer[]): Promise<string | undefined> {
    if (this.#unrelated.rows.has(row)) return undefined;
    for (const { registered } of configuredServers) {
      const fit = Math.max(MATCH.none, ...registered.entries.map((entry) => this.#matcher.fit(entry, row)));
      if (fit === MATCH.none) continue;
      // `node server.js` in another folder is another program.
      const folder = await this.#table.workingFolder(row.pid);
      const anywhere = fit > MATCH.likely && row.argv.slice(1).some((word) => /^[/@]/.test(word));
      const here = registered.configs.some(
        ({ project, winner }) =>
          folder === project || (winner?.launch?.transport === 'stdio' && folder === winner.launch.cwd),
      );
      const own = registered.entries.some(({ scope }) => scope === 'user' || scope === 'plugin');
      if (here || (anywhere && own)) return registered.id;
    }
    this.#unrelated.rows.add(row);
    return undefined;
  }

  async #runsOnPurpose(row: ProcessRow): Promise<boolean> {
    const os = osOf(this.#host);
    if (!(await os.readsFromPipe(row.pid))) return true;
    if (!this.#descendants.has(processKey(row)) && os.serviceOf(row)) return true;
    return (await os.findListener(this.#table.tree(row).map((one) => one.row.pid))) !== undefined;
  }
}
