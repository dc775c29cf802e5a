// A headless agent has nobody to ask, so it refuses each call that no rule allows. The model still sees the tool.
import { stringsOf, valueAt } from '../../model/record.js';
import { isBuiltInRule, splitRules } from '../../model/tool-rules.js';
import type { ConfigQuery } from '../adapter.js';
import { argvOf, flagValues, hasOption, optionValues } from '../shared/command-line.js';
import type { ClaudeSettingsFile } from './settings.js';

/** A hook for built-in tools alone, such as `Edit|Write`, never sees a server's tool. */
function mayApproveServerTools(hook: unknown): boolean {
  const matcher = valueAt(hook, 'matcher');
  return typeof matcher !== 'string' || !matcher.split('|').every(isBuiltInRule);
}

/** The allow rules of a headless agent with `--allowedTools`. Undefined if anything else may approve a call. */
export function headlessAllowRules(query: ConfigQuery, settings: readonly ClaudeSettingsFile[]): string[] | undefined {
  const argv = argvOf(query);
  const flags = ['--allowedTools', '--allowed-tools'];
  if (query.agent?.mode !== 'headless' || !hasOption(argv, ...flags)) return undefined;
  const setting = (...path: string[]): unknown[] => settings.flatMap(({ value }) => valueAt(value, ...path) ?? []);
  const mode = optionValues(argv, '--permission-mode').at(-1) ?? setting('permissions', 'defaultMode').at(-1);
  const hasApprover =
    mode === 'bypassPermissions' ||
    mode === 'auto' ||
    hasOption(argv, '--dangerously-skip-permissions', '--permission-prompt-tool') ||
    [...setting('hooks', 'PreToolUse'), ...setting('hooks', 'PermissionRequest')].some(mayApproveServerTools);
  return hasApprover
    ? undefined
    : [...flagValues(argv, ...flags).flatMap(splitRules), ...stringsOf(setting('permissions', 'allow'))];
}
