// What clients on the TypeScript SDK reject in a tool's definition, by the SDK's own schema.
import { ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Tool, ToolFault } from '../model/tool.js';

function sdkFault(definition: unknown): ToolFault | undefined {
  const issues = ToolSchema.safeParse(definition).error?.issues ?? [];
  // Some clients list again without the output schemas when only those are at fault.
  const issue = issues.find(({ path }) => path[0] !== 'outputSchema') ?? issues[0];
  if (!issue) return undefined;
  const detail = `${issue.path.join('/')}: ${issue.message.replace(/^Invalid input: /, '')}`;
  return { kind: issue.path[0] === 'outputSchema' ? 'output-schema' : 'sdk-schema', detail };
}

/** Adds those faults to `tools`, which describe `definitions` in the same order. */
export function withSdkFaults(tools: readonly Tool[], definitions: readonly unknown[]): Tool[] {
  return tools.map((tool, at) => {
    const fault = sdkFault(definitions[at]);
    return fault ? { ...tool, faults: [...tool.faults, fault] } : tool;
  });
}
