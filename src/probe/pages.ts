import { McpError } from '@modelcontextprotocol/sdk/types.js';
import { valueAt } from '../model/record.js';
import { MAX_PAGES, nextCursorOf } from '../protocol/paging.js';
import { BadResponseError, EndlessListError } from './failure.js';
import type { ProbeSession } from './session.js';

const MAX_TOOLS = 20_000;

/** Drops repeated names: a server whose cursor loops sends its tools again, and those must not count as duplicates. */
export function distinctDefinitions(pages: readonly (readonly unknown[])[]): unknown[] {
  const byName = new Map<unknown, unknown>();
  for (const definition of pages.flat()) {
    const name = valueAt(definition, 'name');
    if (!byName.has(name) && byName.size < MAX_TOOLS) byName.set(name, definition);
  }
  return [...byName.values()];
}

async function readOnce(session: ProbeSession): Promise<void> {
  const pages: unknown[][] = (session.pages = []);
  const cursors = new Set<string>();
  let cursor: string | undefined;
  let total = 0;
  while (pages.length < MAX_PAGES) {
    const result = await session.page(cursor);
    if (!Array.isArray(result.tools)) throw new BadResponseError('its answer to tools/list has no list of tools');
    pages.push(result.tools);
    total += result.tools.length;
    if (total > MAX_TOOLS) throw new EndlessListError(`it lists more than ${MAX_TOOLS} tools`);
    cursor = nextCursorOf(result, session.era);
    if (cursor === undefined) return;
    if (cursors.has(cursor)) throw new EndlessListError(`its cursor repeats on page ${pages.length}`);
    cursors.add(cursor);
  }
  throw new EndlessListError(`its cursor had not ended after ${MAX_PAGES} pages`);
}

/** Reads every page of tools/list into `session.pages`. If it rejects, the pages that did arrive are there. */
export async function readPages(session: ProbeSession): Promise<void> {
  const { toolListChanges: changes } = session;
  try {
    await readOnce(session);
    // Some servers add tools just after the handshake, once they have seen the client's capabilities.
    if (session.toolListChanges !== changes) await readOnce(session);
  } catch (error) {
    const hasNoTools = error instanceof McpError && !session.declaresTools && session.pages.length === 0;
    if (!hasNoTools) throw error;
  }
}
