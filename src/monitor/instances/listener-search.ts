// Looks for the process that listens on a local port, at each poll until it is found. It must cost little meanwhile.
import type { Host } from '../../model/host.js';
import type { ProcessRow } from '../../model/process.js';
import { osOf } from '../../os/index.js';
import { isPortOpen } from '../../os/loopback.js';
import type { ProcessTable } from '../../os/process-table.js';

/** Finding a listener reads every process's descriptors, so between such searches only new processes are tried. */
const SEARCH_MS = 30_000;
const NEW_MS = 15_000;

export type LocalAddress = { readonly hostname: string; readonly port: number };

export class ListenerSearch {
  readonly #host: Host;
  readonly #table: ProcessTable;
  readonly #address: LocalAddress;
  #searchedAt = Number.NEGATIVE_INFINITY;
  /** The processes that do not hold the port although it is open. Undefined while it is not known to be open. */
  #ruledOut: WeakSet<ProcessRow> | undefined;
  #isFirst = true;

  constructor(host: Host, table: ProcessTable, address: LocalAddress) {
    this.#host = host;
    this.#table = table;
    this.#address = address;
  }

  async find(now: number): Promise<ProcessRow | undefined> {
    const os = osOf(this.#host);
    const rows = os.fastLookups ? this.#newOrDue(now) : await this.#worthARun(now);
    if (rows.length === 0) return undefined;
    const pids = rows.map((row) => row.pid);
    const [pid] = await os.listeners(pids, this.#address.port);
    if (pid === undefined) return undefined;
    this.#ruledOut = undefined;
    return this.#table.get(pid);
  }

  #newOrDue(now: number): ProcessRow[] {
    const everyProcess = now - this.#searchedAt > SEARCH_MS;
    if (everyProcess) this.#searchedAt = now;
    return this.#table.all().filter(({ startedAt }) => everyProcess || now - startedAt < NEW_MS);
  }

  /**
   * Where a search runs `lsof`, a refused connection shows more cheaply that there is nothing to find. The first search
   * makes none, so a server that is up is not contacted.
   */
  async #worthARun(now: number): Promise<ProcessRow[]> {
    const rows = this.#table.all();
    if (this.#isFirst) {
      this.#isFirst = false;
      return rows;
    }
    // The holder may have started after the table was read, which the next poll shows. Otherwise it is another user's.
    const untried = rows.filter((row) => !this.#ruledOut?.has(row));
    const sinceSearch = now - this.#searchedAt;
    const mayBeHolder = ({ startedAt }: ProcessRow): boolean => startedAt <= this.#searchedAt + 1000;
    if (this.#ruledOut && sinceSearch < SEARCH_MS && !untried.some(mayBeHolder)) return [];
    if (!(await isPortOpen(this.#address.hostname, this.#address.port))) {
      this.#ruledOut = undefined;
      return [];
    }
    if (!this.#ruledOut || sinceSearch >= SEARCH_MS) this.#searchedAt = this.#host.now();
    this.#ruledOut = new WeakSet(rows);
    return untried;
  }
}
