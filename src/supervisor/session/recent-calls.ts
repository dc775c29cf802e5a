import { isRecord, valueAt } from '../../model/record.js';
import { sizeOf } from '../../protocol/bytes.js';
import type { Reply, Request } from '../../protocol/message.js';

const KEPT = 16;
const LARGEST_KEPT = 64 * 1024;
const MOST_TEXTS = 500;
const DEEPEST = 8;

function collect(value: unknown, texts: string[], depth = 0): void {
  if (texts.length >= MOST_TEXTS || depth > DEEPEST) return;
  if (typeof value === 'string') texts.push(value.slice(0, 2000));
  else if (typeof value === 'number') texts.push(String(value));
  else if (Array.isArray(value) || isRecord(value)) {
    for (const member of Object.values(value)) collect(member, texts, depth + 1);
  }
}

/** The last few tool calls, held in memory only so that what a server prints about them can be blanked out. */
export class RecentCalls {
  readonly #params: unknown[] = [];
  readonly #replies: unknown[] = [];
  #count = 0;

  add({ params, bytes }: Request, reply?: Reply): void {
    const slot = this.#count++ % KEPT;
    this.#params[slot] = sizeOf(bytes) <= LARGEST_KEPT ? params : this.#excerpt(params);
    this.#replies[slot] = reply?.body;
  }

  /** The values in the arguments and results of these calls and of those still in flight. */
  texts(inFlight: readonly Request[]): string[] {
    const values = [
      ...[...inFlight.map(({ params }) => params), ...this.#params].map((params) => valueAt(params, 'arguments')),
      ...this.#replies.map((body) => valueAt(body, 'result')),
    ];
    return values.flatMap((value) => {
      const texts: string[] = [];
      collect(value, texts);
      return texts;
    });
  }

  #excerpt(params: unknown): unknown {
    const texts: string[] = [];
    collect(valueAt(params, 'arguments'), texts);
    // A slice would keep the whole of its string alive.
    return { arguments: texts.map((text) => Buffer.from(text).toString()) };
  }
}
