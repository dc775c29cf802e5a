import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { StdioLaunch } from '../model/launch.js';
import { parseJson, valueAt } from '../model/record.js';
import { sendSignal } from '../os/signals.js';

/** The scripted agent's connection to one stdio server. */
export class StdioClient {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting = new Map<unknown, (answered: boolean) => void>();
  readonly ended: Promise<void>;
  #lastId = 0;
  #open = true;

  constructor({ command, args, cwd, env, inherited }: StdioLaunch) {
    this.#child = spawn(command, args, { cwd, env: { ...inherited, ...env }, detached: true });
    this.#child.stderr.resume();
    this.#child.stdin.on('error', () => undefined);
    createInterface({ input: this.#child.stdout }).on('line', (line) => {
      const id = valueAt(parseJson(line), 'id');
      this.#waiting.get(id)?.(true);
      this.#waiting.delete(id);
    });
    this.ended = new Promise<void>((resolve) =>
      this.#child.on('exit', () => resolve()).on('error', () => resolve()),
    ).then(() => {
      this.#open = false;
      for (const answer of this.#waiting.values()) answer(false);
    });
  }

  /** Resolves to whether any answer came. */
  request(method: string, params: object = {}): Promise<boolean> {
    if (!this.#open) return Promise.resolve(false);
    this.#lastId += 1;
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: this.#lastId, method, params })}\n`);
    return new Promise((resolve) => this.#waiting.set(this.#lastId, resolve));
  }

  async open(): Promise<boolean> {
    const clientInfo = { name: 'mcptether-demo', version: '1.0.0' };
    if (!(await this.request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo })))
      return false;
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' })}\n`);
    return this.request('tools/list');
  }

  /** Ends the whole process group, since a restart loop would outlive its server. */
  close(): Promise<void> {
    this.#child.stdin.end();
    if (this.#open && this.#child.pid) sendSignal(-this.#child.pid, 'SIGTERM');
    return this.ended;
  }
}
