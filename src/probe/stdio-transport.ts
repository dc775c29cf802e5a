import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { MEBIBYTE } from '../files/text-file.js';
import { CONTENT_LENGTH_HEADER } from '../model/causes/client-patterns.js';
import { parseJson, valueAt } from '../model/record.js';
import { toBuffer } from '../protocol/bytes.js';
import { LineSplitter } from '../protocol/lines.js';
import type { ProbeProcess } from './probe-process.js';
import { FramingError, ServerExitError, quote } from './failure.js';

/** Claude Code disconnects at the same size. */
const MAX_LINE_BYTES = 16 * MEBIBYTE;
const MAX_TOTAL_BYTES = 64 * MEBIBYTE;
const MAX_TOTAL_LINES = 100_000;
const MAX_NOISE_LINES = 5;
/** How long to wait for a good reply after a corrupt one: a server that logs its replies sends the real one just after. */
const CORRUPT_REPLY_WAIT_MS = 3000;

/**
 * The SDK's own transport discards the exit code, leaves grandchildren behind and cannot say what else was on stdout.
 * This one only carries messages; whoever started the server ends it.
 */
export class StdioTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  /** The first few lines on stdout that were not JSON-RPC. */
  readonly noise: string[] = [];
  sawContentLength = false;
  readonly #splitter = new LineSplitter(() => MAX_LINE_BYTES, {
    line: (bytes) => this.#line(toBuffer(bytes).toString().trim()),
    overflow: () => this.#lineTooLong(),
  });
  #bytes = 0;
  #lines = 0;
  #corruptReplyTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly server: ProbeProcess,
    private readonly fail: (error: Error) => void,
  ) {}

  async start(): Promise<void> {
    this.server.stdout.on('data', this.#read);
    void this.server.finished.then((exit) => this.fail(new ServerExitError(exit)));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.server.stdin.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    clearTimeout(this.#corruptReplyTimer);
    this.server.stdout.off('data', this.#read);
    this.onclose?.();
  }

  readonly #read = (chunk: Buffer): void => {
    this.server.stderrTimes.stdout(chunk);
    this.#splitter.push(chunk);
    this.#bytes += chunk.length;
    if (this.#splitter.pendingBytes > MAX_LINE_BYTES) this.#lineTooLong();
    else if (this.#bytes > MAX_TOTAL_BYTES) this.#overflow(`over ${MAX_TOTAL_BYTES / MEBIBYTE} MiB`);
    else if (this.#lines > MAX_TOTAL_LINES) this.#overflow(`over ${MAX_TOTAL_LINES} lines`);
  };

  #lineTooLong(): void {
    this.#overflow(`a line of over ${MAX_LINE_BYTES / MEBIBYTE} MiB`);
  }

  #overflow(amount: string): void {
    this.server.stdout.off('data', this.#read).pause();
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
        clearTimeout(this.#corruptReplyTimer);
        this.#corruptReplyTimer = undefined;
      }
      this.onmessage?.(message);
    }
    if (messages.some(Boolean)) return;
    if (this.noise.length < MAX_NOISE_LINES) this.noise.push(quote(line));
    this.sawContentLength ||= CONTENT_LENGTH_HEADER.test(line);
    if (this.sawContentLength) this.#failUnlessAnswered(new FramingError());
    // Text without a line feed is joined to the next reply, and a client then waits for ever.
    else if (line.includes('"jsonrpc"') && /"(?:result|error)"/.test(line))
      this.#failUnlessAnswered(new Error(`its reply is not valid JSON-RPC, or not alone on its line: ${quote(line)}`));
  }

  #failUnlessAnswered(error: Error): void {
    this.#corruptReplyTimer ??= setTimeout(() => this.fail(error), CORRUPT_REPLY_WAIT_MS);
  }
}
