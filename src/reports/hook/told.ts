// Which broken connections a conversation has been told of: an empty file for each, named by the server and the agent.
// Creating and deleting a file each succeed for one process alone, so hooks that run at once need no lock.
import { createHash } from 'node:crypto';
import { mkdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathsIn } from '../../files/folders.js';
import { pruneFolder } from '../../files/prune-folder.js';
import { type Host, stateFolder } from '../../model/host.js';
import { codeOf } from '../../model/text.js';
import type { HookInput } from './input.js';

const hashOf = (...parts: readonly unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);

export class ToldMarkers {
  readonly #host: Host;
  readonly #folder: string;
  readonly #agentPid: number;

  constructor(host: Host, { session_id, agent_id }: HookInput, agentPid: number) {
    this.#host = host;
    this.#folder = join(stateFolder(host.home), 'told', hashOf(session_id, agent_id));
    this.#agentPid = agentPid;
  }

  /** Whether this call is the first to report the break. Throws if that cannot be stored. */
  claimBreak(server: string): boolean {
    pruneFolder(dirname(this.#folder), this.#host.now());
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    try {
      writeFileSync(join(this.#folder, `${hashOf(server)}.${this.#agentPid}`), '', { flag: 'wx', mode: 0o600 });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    }
  }

  /**
   * Whether this call is the first to report the return. A resumed session still holds what an earlier process was
   * told, so the markers of agents that have ended count too.
   */
  claimReturn(server: string, livePids: readonly number[]): boolean {
    const markers = pathsIn(this.#folder).filter((path) => {
      const [name, pid] = basename(path).split('.');
      return name === hashOf(server) && (Number(pid) === this.#agentPid || !livePids.includes(Number(pid)));
    });
    const removed = markers.map((path) => {
      try {
        unlinkSync(path);
        return true;
      } catch {
        return false;
      }
    });
    return removed[0] === true;
  }
}
