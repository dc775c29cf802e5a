import type { DefinitionSummary } from './tool-definition.js';

export const TOOL_FAULTS = [
  'no-name',
  'no-schema',
  'not-object',
  'invalid-schema',
  'property-key',
  'app-only',
  'mistyped',
  'sdk-schema',
  'output-schema',
] as const;

/** A defect in a tool's definition. Each client's adapter decides whether that client drops the tool for it. */
export type ToolFault = { readonly kind: (typeof TOOL_FAULTS)[number]; readonly detail: string };

/** What we keep of a tool. Its name is as the server sent it; a tool with none is named by position, as `#3`. */
export type Tool = {
  readonly name: string;
  readonly faults: readonly ToolFault[];
  readonly definition?: DefinitionSummary;
};
