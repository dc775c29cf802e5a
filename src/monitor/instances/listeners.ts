// The process behind a server that is reached over HTTP on this machine.
import type { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import type { Launch } from '../../model/launch.js';
import type { ProcessRow } from '../../model/process.js';
import { oneLine } from '../../model/text.js';
import { osOf } from '../../os/index.js';
import type { SupervisorInfo } from '../../os/types.js';
import { supervisorInfoOf } from './supervisor-info.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { TrackingPass } from './tracking-pass.js';

/** Finding a listener reads every process's descriptors, so between such searches only new processes are tried. */
const SEARCH_MS = 30_000;
const NEW_MS = 15_000;

type WatchedPort = {
  row?: ProcessRow;
  supervisorInfo?: SupervisorInfo;
  lost: boolean;
  restarts: number;
  searchedAt: number;
};

function localPort(launch: Launch | undefined): number | undefined {
  if (!launch || launch.transport === 'stdio' || !URL.canParse(launch.url)) return undefined;
  const { hostname, port, protocol } = new URL(launch.url);
  if (!/^(?:(?:.*\.)?localhost|127\.[\d.]+|\[::1?\]|0\.0\.0\.0)$/.test(hostname)) return undefined;
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

export class ListenerTracker {
  readonly #host: Host;
  readonly #table: ProcessTable;
  readonly #files: Files;
  #ports = new Map<string, WatchedPort>();

  constructor(host: Host, table: ProcessTable, files: Files) {
    this.#host = host;
    this.#table = table;
    this.#files = files;
  }

  /** Whether a listener may appear without any change in the process table. */
  get searching(): boolean {
    return [...this.#ports.values()].some(({ row }) => !row);
  }

  async track(configuredServers: readonly ConfiguredServer[], pass: TrackingPass): Promise<void> {
    const ports = new Map<string, WatchedPort>();
    for (const configured of configuredServers) {
      const { id, name, main } = configured.registered;
      const number = localPort(main.winner?.launch);
      if (number === undefined) continue;
      const key = `${id}\0${number}`;
      const port = this.#ports.get(key) ?? { lost: false, restarts: 0, searchedAt: Number.NEGATIVE_INFINITY };
      ports.set(key, port);
      const about = { at: pass.now, server: oneLine(name), serverId: id, source: 'process' } as const;
      if (port.row && !this.#table.has(port.row)) {
        pass.report({
          ...about,
          kind: 'exited',
          severity: 'warning',
          death: true,
          message: `its listener on port ${number} ended`,
        });
        Object.assign(port, { row: undefined, lost: true });
      }
      if (!port.row && (await this.#search(port, number, pass.now)) && port.lost) {
        port.restarts += 1;
        pass.report({ ...about, kind: 'restarted', severity: 'info', message: `listening on port ${number} again` });
      }
      const top = port.row && this.#table.get(port.row.pid);
      if (!top || !port.supervisorInfo) continue;
      const state = top.stopped ? 'unresponsive' : 'up';
      const { supervisorInfo, restarts } = port;
      pass.resultFor(configured).instances.push({
        top,
        tree: this.#table.tree(top),
        supervisorInfo,
        restarts,
        state,
        agentPid: null,
        startedAt: top.startedAt,
        outdated: false,
      });
    }
    this.#ports = ports;
  }

  async #search(port: WatchedPort, number: number, now: number): Promise<boolean> {
    const everyProcess = now - port.searchedAt > SEARCH_MS;
    if (everyProcess) port.searchedAt = now;
    const rows = this.#table.all().filter(({ startedAt }) => everyProcess || now - startedAt < NEW_MS);
    const pid =
      rows.length > 0
        ? await osOf(this.#host).findListener(
            rows.map((row) => row.pid),
            number,
          )
        : undefined;
    port.row = pid === undefined ? undefined : this.#table.get(pid);
    port.supervisorInfo = port.row && (await supervisorInfoOf(this.#host, port.row, this.#table, this.#files));
    return port.row !== undefined;
  }
}
