import { isRecord, valueAt } from '../../model/record.js';
import { sizeOf } from '../../protocol/bytes.js';
import type { RpcReply, RpcRequest } from '../../protocol/message.js';

const MAX_CALLS = 16;
const MAX_PARAMS_BYTES = 64 * 1024;
const MAX_TEXTS = 500;
const MAX_DEPTH = 8;

function collectTexts(value: unknown, texts: string[], depth = 0): void {
  if (texts.length >= MAX_TEXTS || depth > MAX_DEPTH) return;
  if (typeof value === 'string') texts.push(value.slice(0, 2000));
  else if (typeof value === 'number') texts.push(String(value));
  else if (Array.isArray(value) || isRecord(value)) {
    for (const member of Object.values(value)) collectTexts(member, texts, depth + 1);
  }
}

/**
 * The last few tool calls. They are kept, in memory only, so that their values can be masked if the server prints them.
 */
export class RecentCalls {
  readonly #params: unknown[] = [];
  readonly #replies: unknown[] = [];
  #count = 0;

  add({ params, bytes }: RpcRequest, reply?: RpcReply): void {
    const slot = this.#count++ % MAX_CALLS;
    this.#params[slot] = sizeOf(bytes) <= MAX_PARAMS_BYTES ? params : this.#excerpt(params);
    this.#replies[slot] = reply?.body;
  }

  /** The values in the arguments and results of these calls and of those still in flight. */
  texts(inFlight: readonly RpcRequest[]): string[] {
    const values = [
      ...[...inFlight.map(({ params }) => params), ...this.#params].map((params) => valueAt(params, 'arguments')),
      ...this.#replies.map((body) => valueAt(body, 'result')),
    ];
    return values.flatMap((value) => {
      const texts: string[] = [];
      collectTexts(value, texts);
      return texts;
    });
  }

  /** Stands in for params that are too large to keep: only the start of each value. */
  #excerpt(params: unknown): unknown {
    const texts: string[] = [];
    collectTexts(valueAt(params, 'arguments'), texts);
    // Copies each text: in V8 a slice keeps the whole original string in memory.
    return { arguments: texts.map((text) => Buffer.from(text).toString()) };
  }
}
