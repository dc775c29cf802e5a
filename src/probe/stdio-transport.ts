import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { MEBIBYTE } from '../files/text-file.js';
import { parseJson, valueAt } from '../model/record.js';
import { toBuffer } from '../protocol/bytes.js';
import { LineSplitter } from '../protocol/lines.js';
import type { ProbeProcess } from './probe-process.js';
import { ServerExitError, quote } from './failure.js';

/** Claude Code disconnects at the same size. */
const LINE_BYTES = 16 * MEBIBYTE;
const TOTAL_BYTES = 64 * MEBIBYTE;
const TOTAL_LINES = 100_000;
const NOISE_KEPT = 5;
/** A server that logs its replies sends the real one just after. */
const SPOILT_REPLY_MS = 3000;

/**
 * The SDK's own transport discards the exit code, leaves grandchildren behind and cannot say what else was on stdout.
 * This one only carries messages; whoever started the copy ends it.
 */
export class StdioTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  readonly noise: string[] = [];
  readonly #splitter = new LineSplitter(() => LINE_BYTES, {
    line: (bytes) => this.#line(toBuffer(bytes).toString().trim()),
    overflow: () => this.#lineTooLong(),
  });
  #bytes = 0;
  #lines = 0;
  #spoilt: NodeJS.Timeout | undefined;

  constructor(
    private readonly copy: ProbeProcess,
    private readonly fail: (error: Error) => void,
  ) {}

  async start(): Promise<void> {
    this.copy.stdout.on('data', this.#read);
    void this.copy.finished.then((exit) => this.fail(new ServerExitError(exit)));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.copy.stdin.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    clearTimeout(this.#spoilt);
    this.copy.stdout.off('data', this.#read);
    this.onclose?.();
  }

  readonly #read = (chunk: Buffer): void => {
    this.#splitter.push(chunk);
    this.#bytes += chunk.length;
    if (this.#splitter.pendingBytes > LINE_BYTES) this.#lineTooLong();
    else if (this.#bytes > TOTAL_BYTES) this.#overflow(`over ${TOTAL_BYTES / MEBIBYTE} MiB`);
    else if (this.#lines > TOTAL_LINES) this.#overflow(`over ${TOTAL_LINES} lines`);
  };

  #lineTooLong(): void {
    this.#overflow(`a line of over ${LINE_BYTES / MEBIBYTE} MiB`);
  }

  #overflow(amount: string): void {
    this.copy.stdout.off('data', this.#read).pause();
    this.fail(new Error(`stdout overflow: it wrote ${amount}`));
  }

  #line(line: string): void {
    this.#lines += 1;
    if (line === '') return;
    const json = /^[[{]/.test(line) && line.includes('"jsonrpc"') ? parseJson(line) : undefined;
    // Logs and progress are of no use to a probe, and checking a flood of them would be slow.
    if (/^notifications\/(?!tools\/)/.test(String(valueAt(json, 'method')))) return;
    const messages = json === undefined ? [] : [json].flat().map((item) => JSONRPCMessageSchema.safeParse(item).data);
    for (const message of messages) {
      if (message === undefined) continue;
      if (!('method' in message)) {
        clearTimeout(this.#spoilt);
        this.#spoilt = undefined;
      }
      this.onmessage?.(message);
    }
    if (messages.some(Boolean)) return;
    if (this.noise.length < NOISE_KEPT) this.noise.push(quote(line));
    // Text without a line feed sticks to the next reply, and a client then waits for ever.
    if (line.includes('"jsonrpc"') && /"(?:result|error)"/.test(line)) {
      const spoilt = new Error(`its reply is not valid JSON-RPC, or not alone on its line: ${quote(line)}`);
      this.#spoilt ??= setTimeout(() => this.fail(spoilt), SPOILT_REPLY_MS);
    }
  }
}
