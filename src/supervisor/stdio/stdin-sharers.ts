import { basename } from 'node:path';
import type { Host } from '../../model/host.js';
import { processControlOf } from '../../os/process-control.js';
import type { ProcessTree } from '../../os/process-tree.js';

/**
 * Finds a process that a tool has started with the server's own stdin, from which it takes requests. The launchers above
 * a server hold that stdin too, so only processes that began after its first output count.
 */
export class StdinSharers {
  readonly #lookups;
  readonly #tree: ProcessTree;
  readonly #root: number;
  #original: ReadonlySet<number> | undefined;

  constructor(host: Host, tree: ProcessTree, root: number) {
    this.#lookups = processControlOf(host).fastLookups;
    this.#tree = tree;
    this.#root = root;
  }

  serverWrote(): void {
    if (this.#lookups) this.#original ??= new Set(this.#tree.survivors());
  }

  /** Such as "cat (process 412)". */
  find(): string | undefined {
    const stdin = this.#lookups?.stdinOf(this.#root);
    if (stdin === undefined || !this.#original) return undefined;
    const pid = this.#tree
      .survivors()
      .findLast((one) => !this.#original?.has(one) && this.#lookups?.stdinOf(one) === stdin);
    return pid === undefined ? undefined : `${basename(this.#lookups?.programOf(pid) ?? '')} (process ${pid})`;
  }
}
