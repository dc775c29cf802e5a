import type { ConfigEntry } from '../../model/config-entry.js';
import type { HiddenTool } from '../../model/snapshot.js';
import type { ResolvedConfig } from '../adapter.js';

/** For a client that filters each tool on its own. `hiddenBy` names the rule that hides a tool, if there is one. */
export function filterTools(
  hiddenBy: (entry: ConfigEntry, tool: string) => string | undefined,
): ResolvedConfig['viewTools'] {
  return (entry, tools) => ({
    subagents: [],
    hidden: tools.flatMap(({ name }): HiddenTool[] => {
      const by = hiddenBy(entry, name);
      return by ? [{ name, by, kind: 'filter' }] : [];
    }),
  });
}

/** For a client with no tool filter that we can read. */
export const NO_FILTER = filterTools(() => undefined);
