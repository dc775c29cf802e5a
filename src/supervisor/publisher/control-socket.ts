import { existsSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import type { ControlMessage, RestartResult, ToolsAnswer } from '../../model/journal.js';
import { parseJson, valueAt } from '../../model/record.js';
import { toBuffer } from '../../protocol/bytes.js';
import type { ToolListResult } from '../session/listing.js';
import { removeFile, socketPath, withSocketAddress } from '../wrapper-files.js';
import { makeStateFolder, type StateFolder } from '../../files/state-folders.js';
import { LineSplitter } from '../../protocol/lines.js';

const MAX_REQUEST_BYTES = 4096;
/** A monitor this far behind has stopped reading. It gets the recent events again when it reconnects. */
const MAX_UNSENT = 1024 * 1024;
const MAX_MONITORS = 32;
const DEFAULT_LIST_TIMEOUT = 10_000;

export type ControlHandlers = {
  /** What a monitor is told when it connects. */
  greeting(): ControlMessage[];
  restart(done: (result: RestartResult) => void): void;
  listTools(timeoutMs: number, done: (listing: ToolListResult) => void): void;
};

/**
 * The Unix socket through which monitors follow this wrapper, restart its server and list its tools. It never blocks
 * the relay.
 */
export class ControlSocket {
  readonly #folder: StateFolder;
  readonly #path: string;
  readonly #handlers: ControlHandlers;
  /** The connected monitors, each with the size of the largest line it was sent. */
  readonly #monitors = new Map<Socket, number>();
  #server: Server | undefined;
  #lastTools = '';
  /** Goes up whenever the tool list changes, so that a monitor is not sent a list that it already has. */
  #edition = 0;

  constructor(folder: StateFolder, id: string, handlers: ControlHandlers) {
    this.#folder = folder;
    this.#path = socketPath(folder.path, id);
    this.#handlers = handlers;
  }

  get isWatched(): boolean {
    return this.#monitors.size > 0;
  }

  /** Listens, if it is not listening: at start, and after the socket's file was deleted. */
  ensureListening(): void {
    if (this.#server?.listening && existsSync(this.#path)) return;
    this.close();
    try {
      makeStateFolder(this.#folder);
      const server = createServer((socket) => this.#accept(socket)).on('error', () => {});
      server.maxConnections = MAX_MONITORS;
      // The socket must be private from the moment it exists. The umask is restored because the server inherits it.
      const mask = process.umask(0o177);
      try {
        this.#server = withSocketAddress(this.#path, (address) => server.listen(address));
      } finally {
        process.umask(mask);
      }
    } catch {
      // The folder is read-only or full. It is tried again later.
    }
  }

  /** Stops listening. Monitors that are connected stay connected. */
  close(): void {
    this.#server?.close();
    this.#server = undefined;
    removeFile(this.#path);
  }

  broadcast(message: ControlMessage): void {
    for (const socket of this.#monitors.keys()) this.#send(socket, message);
  }

  #send(socket: Socket, message: ControlMessage): void {
    const largest = this.#monitors.get(socket) ?? 0;
    // A tool list can be on its way twice: as the client fetched it, and as the monitor asked for it.
    if (socket.writableLength > MAX_UNSENT + 2 * largest) socket.destroy();
    if (!socket.writable) return;
    const line = Buffer.from(`${JSON.stringify(message)}\n`);
    this.#monitors.set(socket, Math.max(largest, line.length));
    socket.write(line);
  }

  #accept(socket: Socket): void {
    const lines = new LineSplitter(() => MAX_REQUEST_BYTES, {
      line: (bytes) => this.#serve(socket, parseJson(toBuffer(bytes).toString())),
      overflow: () => socket.destroy(),
    });
    socket.on('data', (chunk: Buffer) => lines.push(chunk));
    socket.on('error', () => {}).on('close', () => this.#monitors.delete(socket));
    socket.cork();
    for (const message of this.#handlers.greeting()) this.#send(socket, message);
    socket.uncork();
  }

  /** A request from a later release that this one does not know is answered like a ping. */
  #serve(socket: Socket, request: unknown): void {
    const [ask, type, timeout, known] = ['ask', 'type', 'timeoutMs', 'known'].map((key) => valueAt(request, key));
    if (typeof ask !== 'number') return;
    const reply = (answer: RestartResult | ToolsAnswer | null): void =>
      this.#send(socket, { type: 'answer', ask, answer });
    if (type === 'restart') this.#handlers.restart(reply);
    else if (type === 'tools') {
      this.#handlers.listTools(typeof timeout === 'number' ? timeout : DEFAULT_LIST_TIMEOUT, (listing) =>
        reply(this.#toolsAnswer(listing, known)),
      );
    } else reply(null);
  }

  #toolsAnswer(listing: ToolListResult, known: unknown): ToolsAnswer {
    if (listing.kind === 'failed') return listing;
    const text = JSON.stringify(listing.tools);
    if (text !== this.#lastTools) this.#edition += 1;
    this.#lastTools = text;
    return known === this.#edition ? { kind: 'unchanged' } : { ...listing, edition: this.#edition };
  }
}
