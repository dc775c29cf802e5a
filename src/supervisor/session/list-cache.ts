import { valueAt } from '../../model/record.js';
import { type Bytes, sizeOf } from '../../protocol/bytes.js';
import { resultReply, type RpcReply, type RpcRequest, withId } from '../../protocol/message.js';

const CACHED_METHODS = new Set([
  'tools/list',
  'prompts/list',
  'resources/list',
  'resources/templates/list',
  'server/discover',
]);
const MAX_PAGES = 200;
const MAX_LIST_BYTES = 16 * 1024 * 1024;

/** The server's last answers to list requests, to be given again while it is down so that its tools do not vanish. */
export class ListCache {
  /** By method, then by cursor. */
  readonly #lists = new Map<string, Map<unknown, Bytes>>();

  remember({ method, params }: RpcRequest, { bytes }: RpcReply): void {
    if (!CACHED_METHODS.has(method)) return;
    const cursor = valueAt(params, 'cursor') ?? null;
    // A new first page does not evict later ones: the server may die before the client has fetched them again.
    const pages = this.#lists.get(method) ?? new Map<unknown, Bytes>();
    this.#lists.set(method, pages);
    pages.delete(cursor);
    pages.set(cursor, bytes);
    let size = [...pages.values()].reduce((sum, page) => sum + sizeOf(page), 0);
    for (const [oldest, page] of pages) {
      if (pages.size <= MAX_PAGES && size <= MAX_LIST_BYTES) break;
      pages.delete(oldest);
      size -= sizeOf(page);
    }
  }

  answer({ id, method, params }: RpcRequest): RpcReply | undefined {
    // A client whose ping fails would give up on the whole connection.
    if (method === 'ping') return resultReply(id, {});
    const page = this.#lists.get(method)?.get(valueAt(params, 'cursor') ?? null);
    return page && { kind: 'reply', id, failed: false, bytes: withId(page, id) };
  }
}
