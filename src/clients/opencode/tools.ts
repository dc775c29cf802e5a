// Which of a server's tools OpenCode sends to the model.
import { matchesGlob } from '../../model/glob.js';
import { isRecord, valueAt } from '../../model/record.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { argvOf, optionValues } from '../shared/command-line.js';
import { type Layer, mergedSettings } from '../shared/layers.js';
import { filterTools } from '../shared/tool-filter.js';

type ToolRule = { readonly pattern: string; readonly denies: boolean; readonly by: string };

export function fullName(server: string, tool: string): string {
  return `${server}_${tool}`.replace(/[^\w-]/g, '_');
}

/** The reverse of `fullName`. If the names of two servers fit, the longer is taken. */
export function splitFullName(name: string, servers: readonly string[]): { server: string; tool: string } | undefined {
  const [server] = servers.filter((one) => name.startsWith(fullName(one, ''))).sort((a, b) => b.length - a.length);
  return server === undefined ? undefined : { server, tool: name.slice(fullName(server, '').length) };
}

/** Lowest precedence first. `tools` is the older name of `permission`. */
function rulesOf(settings: unknown, prefix: string): ToolRule[] {
  return ['tools', 'permission'].flatMap((key) => {
    const table = valueAt(settings, key);
    const rules = isRecord(table) ? table : typeof table === 'string' ? { '*': table } : {};
    return Object.entries(rules).map(([pattern, action]) => ({
      pattern,
      denies: action === false || action === 'deny',
      by: `"${pattern}" in ${prefix}${key} of its config`,
    }));
  });
}

export function toolFilter(query: ConfigQuery, layers: readonly Layer[]): ResolvedConfig['viewTools'] {
  const settings = mergedSettings(layers);
  const usual = typeof settings.default_agent === 'string' ? settings.default_agent : 'build';
  const [main = usual] = optionValues(argvOf(query), '--agent');
  const rules = [...rulesOf(settings, ''), ...rulesOf(valueAt(settings, 'agent', main), `agent.${main}.`)];
  return filterTools(({ name }, tool) => {
    const rule = rules.findLast(({ pattern }) => matchesGlob(pattern, fullName(name, tool)));
    return rule?.denies ? rule.by : undefined;
  });
}
