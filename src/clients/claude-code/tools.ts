// Which of a server's tools Claude Code sends to the model.
import { matchesGlob } from '../../model/glob.js';
import { shortPath } from '../../model/paths.js';
import { stringsOf, valueAt } from '../../model/record.js';
import type { HiddenTool } from '../../model/snapshot.js';
import type { ConfigQuery, ResolvedConfig } from '../adapter.js';
import { argvOf, flagValues } from '../shared/command-line.js';
import { splitRules } from '../../model/tool-rules.js';
import { headlessAllowRules } from './headless-permissions.js';
import type { ClaudeSettingsFile } from './settings.js';
import { readSubagents, type Subagent } from './subagents.js';

const MAX_NAME_LENGTH = 128;

/** Claude Code replaces each UTF-16 unit separately, so an emoji becomes two underscores. */
function normalise(name: string): string {
  return name.replace(/[^A-Za-z0-9_-]/g, '_');
}

function prefixOf(server: string): string {
  return `mcp__${normalise(server)}`;
}

export function fullName(server: string, tool: string): string {
  return `${prefixOf(server)}__${normalise(tool)}`;
}

function denies(rule: string, server: string, tool: string): boolean {
  return rule === prefixOf(server) || matchesGlob(rule, fullName(server, tool));
}

/** An allow rule may have a wildcard only after the server's whole name. */
function allows(rule: string, server: string, tool: string): boolean {
  return `${rule}__`.startsWith(`${prefixOf(server)}__`) && denies(rule, server, tool);
}

/** Unlike a deny rule, a subagent's `tools:` supports only one wildcard: `mcp__server__*`. */
function admits(rule: string, server: string, tool: string): boolean {
  return rule === prefixOf(server) || rule === `${prefixOf(server)}__*` || rule === fullName(server, tool);
}

function subagentTools({ allowed, denied }: Subagent, server: string, tools: readonly string[]): string[] {
  return tools.filter(
    (tool) =>
      (allowed?.some((rule) => admits(rule, server, tool)) ?? true) &&
      !denied.some((rule) => denies(rule, server, tool)),
  );
}

export function toolFilter(query: ConfigQuery, settings: readonly ClaudeSettingsFile[]): ResolvedConfig['viewTools'] {
  const { host, project, agent } = query;
  const short = (file: string): string => shortPath(file, host.home, project);
  const argv = argvOf(query);
  const rules = [
    ...settings.flatMap(({ value, document }) =>
      stringsOf(valueAt(value, 'permissions', 'deny')).map((rule) => ({
        rule,
        by: `deny rule ${rule} in ${short(document.file)}`,
      })),
    ),
    ...flagValues(argv, '--disallowedTools', '--disallowed-tools')
      .flatMap(splitRules)
      .map((rule) => ({ rule, by: `--disallowedTools ${rule} of agent ${agent?.label}` })),
  ].filter(({ rule }) => !rule.includes('('));
  const allowRules = headlessAllowRules(query, settings);
  const subagents = readSubagents(query);
  // With `--agent`, the whole session runs as that subagent.
  const mainName = flagValues(argv, '--agent')[0] ?? settings.findLast(({ value }) => value.agent)?.value.agent;
  const main = subagents.find(({ name }) => name === mainName);

  return ({ name: server }, tools) => {
    const hidden: HiddenTool[] = [];
    const sent = new Map<string, string>();
    for (const { name } of tools) {
      const full = fullName(server, name);
      const collision = sent.get(full);
      const denial = rules.find(({ rule }) => denies(rule, server, name));
      if (full.length > MAX_NAME_LENGTH)
        hidden.push({ name, by: `its full name is over ${MAX_NAME_LENGTH} characters`, kind: 'invalid' });
      else if (collision !== undefined)
        hidden.push({ name, by: `its full name collides with that of ${collision}`, kind: 'invalid' });
      else if (denial) hidden.push({ name, by: denial.by, kind: 'filter' });
      else if (main && subagentTools(main, server, [name]).length === 0) {
        hidden.push({ name, by: `the tools of agent ${main.name} in ${short(main.file)}`, kind: 'filter' });
      } else if (allowRules && !allowRules.some((rule) => allows(rule, server, name))) {
        hidden.push({ name, by: `--allowedTools of agent ${agent?.label}, which refuses the call`, kind: 'filter' });
      } else sent.set(full, name);
    }
    const available = [...sent.values()];
    const subagentViews = subagents.map((subagent) => ({
      name: subagent.name,
      file: subagent.file,
      tools: subagentTools(subagent, server, available),
      deadPatterns: (subagent.allowed ?? []).filter(
        (rule) => rule.startsWith(`${prefixOf(server)}__`) && !tools.some(({ name }) => admits(rule, server, name)),
      ),
    }));
    return {
      hidden,
      subagents: subagentViews.filter((view) => view.tools.length < available.length || view.deadPatterns.length > 0),
    };
  };
}
