// The rules in a client's lists of allowed and denied tools.
const BUILT_IN_TOOLS = new Set(
  `Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree ExitPlanMode
  ExitWorktree Glob Grep KillBash KillShell ListMcpResourcesTool LS LSP Monitor MultiEdit NotebookEdit NotebookRead
  PowerShell Read ReadMcpResourceTool SendMessage Skill SlashCommand Task TaskCreate TaskGet TaskList TaskOutput TaskStop
  TaskUpdate TodoRead TodoWrite ToolSearch WebFetch WebSearch Write`.split(/\s+/),
);

/** Whether a rule is about one of the client's own tools, such as `Read` or `Bash(git add:*)`, and no server's. */
export function isBuiltInRule(rule: string): boolean {
  return BUILT_IN_TOOLS.has(rule) || /^(?!mcp__)\w+\(.*\)$/s.test(rule);
}

/** Splits a list of tool rules, such as `Read, Bash(git log)`, at the commas and spaces outside parentheses. */
export function splitRules(text: string): string[] {
  return text.match(/(?:[^\s,(]|\([^)]*\)?)+/g) ?? [];
}
