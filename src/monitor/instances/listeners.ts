// The process behind a server that is reached over HTTP on this machine.
import type { Files } from '../../files/files.js';
import type { Host } from '../../model/host.js';
import type { Launch } from '../../model/launch.js';
import type { ProcessRow } from '../../model/process.js';
import { oneLine } from '../../model/text.js';
import type { SupervisorInfo } from '../../os/types.js';
import { ListenerSearch, type LocalAddress } from './listener-search.js';
import { supervisorInfoOf } from './supervisor-info.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { TrackingPass } from './tracking-pass.js';

type WatchedPort = {
  row?: ProcessRow;
  supervisorInfo?: SupervisorInfo;
  lost: boolean;
  restarts: number;
  readonly search: ListenerSearch;
};

function localAddress(launch: Launch | undefined): LocalAddress | undefined {
  if (!launch || launch.transport === 'stdio' || !URL.canParse(launch.url)) return undefined;
  const { hostname, port, protocol } = new URL(launch.url);
  if (!/^(?:(?:.*\.)?localhost|127\.[\d.]+|\[::1?\]|0\.0\.0\.0)$/.test(hostname)) return undefined;
  return { hostname, port: Number(port) || (protocol === 'https:' ? 443 : 80) };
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
      const address = localAddress(main.winner?.launch);
      if (!address) continue;
      const number = address.port;
      const key = `${id}\0${number}`;
      const port = this.#ports.get(key) ?? {
        lost: false,
        restarts: 0,
        search: new ListenerSearch(this.#host, this.#table, address),
      };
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
      if (!port.row && (await this.#search(port, pass.now)) && port.lost) {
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

  async #search(port: WatchedPort, now: number): Promise<boolean> {
    port.row = await port.search.find(now);
    port.supervisorInfo = port.row && (await supervisorInfoOf(this.#host, port.row, this.#table, this.#files));
    return port.row !== undefined;
  }
}
