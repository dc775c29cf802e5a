import type { HiddenTool } from '../../model/snapshot.js';
import type { ConfigEntry, ResolvedConfig } from '../adapter.js';

/** For a client whose rules judge one tool at a time. `hiddenBy` names the rule that takes a tool, if one does. */
export function filterTools(
  hiddenBy: (entry: ConfigEntry, tool: string) => string | undefined,
): ResolvedConfig['viewTools'] {
  return (entry, tools) => ({
    subagents: [],
    hidden: tools.flatMap(({ name, faults }): HiddenTool[] => {
      const nameless = faults.find(({ kind }) => kind === 'no-name');
      if (nameless) return [{ name, by: nameless.detail, kind: 'invalid' }];
      const by = hiddenBy(entry, name);
      return by ? [{ name, by, kind: 'filter' }] : [];
    }),
  });
}

/** For a client that keeps its switches where we cannot read them. */
export const NO_FILTER = filterTools(() => undefined);
