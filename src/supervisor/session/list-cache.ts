import { valueAt } from '../../model/record.js';
import { type Bytes, sizeOf } from '../../protocol/bytes.js';
import {
  errorCodeOf,
  METHOD_NOT_FOUND,
  resultOf,
  resultReply,
  type RpcId,
  type RpcReply,
  type RpcRequest,
  withId,
} from '../../protocol/message.js';

/** `field` of the result holds the items. `capability` also names the list in `list_changed`. */
export const LISTS = {
  'tools/list': { field: 'tools', capability: 'tools' },
  'prompts/list': { field: 'prompts', capability: 'prompts' },
  'resources/list': { field: 'resources', capability: 'resources' },
  'resources/templates/list': { field: 'resourceTemplates', capability: 'resources' },
} as const;

export type ListMethod = keyof typeof LISTS;

export function isListMethod(method: string): method is ListMethod {
  return Object.hasOwn(LISTS, method);
}

const MAX_PAGES = 200;
const MAX_LIST_BYTES = 16 * 1024 * 1024;

/** A reply of the server's that can be given again. `cursor` is that of the request, and null for a first page. */
export type CachedAnswer = {
  readonly method: string;
  readonly cursor: string | null;
  readonly failed: boolean;
  readonly bytes: Bytes;
};

export function replyFrom({ failed, bytes }: CachedAnswer, id: RpcId): RpcReply {
  return { kind: 'reply', id, failed, bytes: withId(bytes, id) };
}

export function resultIn({ failed, bytes }: CachedAnswer): unknown {
  return resultOf({ kind: 'reply', id: '0', failed, bytes });
}

export function cursorOf({ params }: RpcRequest): string | null {
  const cursor = valueAt(params, 'cursor');
  return typeof cursor === 'string' ? cursor : null;
}

/**
 * The server's last answers to list requests and to `server/discover`, to be given again while it is down or asleep, so
 * that its tools do not vanish.
 */
export class ListCache {
  /** By method, then by cursor. */
  readonly #lists = new Map<string, Map<string | null, CachedAnswer>>();

  get methods(): string[] {
    return [...this.#lists.keys()];
  }

  /** Returns whether the reply was one to keep. Some clients ask for every list, so "no such method" is kept too. */
  remember(request: RpcRequest, reply: RpcReply): boolean {
    const { method } = request;
    const { failed, bytes } = reply;
    const isKept = isListMethod(method)
      ? !failed || errorCodeOf(reply) === METHOD_NOT_FOUND
      : method === 'server/discover' && !failed;
    if (isKept) this.add({ method, cursor: cursorOf(request), failed, bytes });
    return isKept;
  }

  add(answer: CachedAnswer): void {
    // A new first page does not evict later ones: the server may die before the client has fetched them again.
    const pages = this.#lists.get(answer.method) ?? new Map<string | null, CachedAnswer>();
    this.#lists.set(answer.method, pages);
    pages.delete(answer.cursor);
    pages.set(answer.cursor, answer);
    let size = [...pages.values()].reduce((sum, page) => sum + sizeOf(page.bytes), 0);
    for (const [oldest, page] of pages) {
      if (pages.size <= MAX_PAGES && size <= MAX_LIST_BYTES) break;
      pages.delete(oldest);
      size -= sizeOf(page.bytes);
    }
  }

  answer(request: RpcRequest): RpcReply | undefined {
    // A client whose ping fails would give up on the whole connection.
    if (request.method === 'ping') return resultReply(request.id, {});
    const page = this.#lists.get(request.method)?.get(cursorOf(request));
    return page && replyFrom(page, request.id);
  }

  /** The pages that are reached from the first one, as far as they are here. */
  pages(method: string): CachedAnswer[] {
    const byCursor = this.#lists.get(method);
    const pages: CachedAnswer[] = [];
    for (let page = byCursor?.get(null); page && !pages.includes(page); ) {
      pages.push(page);
      const next = valueAt(resultIn(page), 'nextCursor');
      page = typeof next === 'string' ? byCursor?.get(next) : undefined;
    }
    return pages;
  }

  items(method: ListMethod): unknown[] {
    return this.pages(method).flatMap((page) => valueAt(resultIn(page), LISTS[method].field) ?? []);
  }
}
