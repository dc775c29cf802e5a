import { McpError } from '@modelcontextprotocol/sdk/types.js';
import { valueAt } from '../model/record.js';
import { messageOf } from '../model/text.js';
import { BadResponseError, quote, ProbeTimeoutError } from './failure.js';
import type { ProbeSession } from './session.js';

const MAX_PAGES = 2000;
const MAX_TOOLS = 20_000;

type ToolDefinitions = { readonly definitions: readonly unknown[]; readonly incomplete?: string };

/** Drops repeated names: a server whose cursor loops sends its tools again, and those must not count as duplicates. */
function incompleteList(definitions: readonly unknown[], incomplete: string): ToolDefinitions {
  const byName = new Map<unknown, unknown>();
  for (const definition of definitions) {
    const name = valueAt(definition, 'name');
    if (!byName.has(name) && byName.size < MAX_TOOLS) byName.set(name, definition);
  }
  return { definitions: [...byName.values()], incomplete };
}

async function readOnce(session: ProbeSession): Promise<ToolDefinitions> {
  const definitions: unknown[] = [];
  const cursors = new Set<string>();
  let cursor: string | undefined;
  for (let page = 1; page <= MAX_PAGES; page += 1) {
    try {
      const { tools, nextCursor } = await session.page(cursor);
      if (!Array.isArray(tools)) throw new BadResponseError('its answer to tools/list has no list of tools');
      for (const tool of tools) definitions.push(tool);
      cursor = typeof nextCursor === 'string' ? nextCursor : undefined;
    } catch (error) {
      if (page > 1 && (error instanceof McpError || error instanceof ProbeTimeoutError))
        return incompleteList(definitions, `page ${page} failed: ${quote(messageOf(error))}`);
      if (!session.declaresTools && error instanceof McpError) return { definitions };
      throw error;
    }
    if (definitions.length > MAX_TOOLS) return incompleteList(definitions, `it lists more than ${MAX_TOOLS} tools`);
    // Older servers end a list with an empty cursor; since 2026-07-28 that is a cursor like any other.
    if (cursor === undefined || (cursor === '' && session.era === 'legacy')) return { definitions };
    if (cursors.has(cursor)) return incompleteList(definitions, `its cursor repeats on page ${page}`);
    cursors.add(cursor);
  }
  return incompleteList(definitions, `its cursor had not ended after ${MAX_PAGES} pages`);
}

/** Every page of tools/list, up to the limits above. */
export async function readPages(session: ProbeSession): Promise<ToolDefinitions> {
  const { toolListChanges: changes } = session;
  const first = await readOnce(session);
  // Some servers add tools just after the handshake, once they have seen the client's capabilities.
  return session.toolListChanges === changes || first.incomplete ? first : readOnce(session);
}
