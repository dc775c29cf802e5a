import { valueAt } from '../../model/record.js';
import { type Bytes, sizeOf } from '../../protocol/bytes.js';
import { compose, type Reply, type Request, withId } from '../../protocol/message.js';

const KEPT = new Set(['tools/list', 'prompts/list', 'resources/list', 'resources/templates/list', 'server/discover']);
const MOST_PAGES = 200;
const LARGEST_LIST = 16 * 1024 * 1024;

/** The answers that can be given without a server, so that its tools do not vanish while it is down. */
export class LastLists {
  /** By method, then by cursor. */
  readonly #lists = new Map<string, Map<unknown, Bytes>>();

  remember({ method, params }: Request, { bytes }: Reply): void {
    if (!KEPT.has(method)) return;
    const cursor = valueAt(params, 'cursor') ?? null;
    // Later pages stay: the server may die before the client has fetched them again.
    const pages = this.#lists.get(method) ?? new Map<unknown, Bytes>();
    this.#lists.set(method, pages);
    pages.delete(cursor);
    pages.set(cursor, bytes);
    let size = [...pages.values()].reduce((sum, page) => sum + sizeOf(page), 0);
    for (const [oldest, page] of pages) {
      if (pages.size <= MOST_PAGES && size <= LARGEST_LIST) break;
      pages.delete(oldest);
      size -= sizeOf(page);
    }
  }

  answer({ id, method, params }: Request): Bytes | undefined {
    // A client whose ping fails would give up on the whole connection.
    if (method === 'ping') return compose(`"id":${id},"result":{}`);
    const page = this.#lists.get(method)?.get(valueAt(params, 'cursor') ?? null);
    return page && withId(page, id);
  }
}
