import { isRecord, type UnknownRecord, valueAt } from '../model/record.js';
import type { Tool, ToolFault } from '../model/tool.js';
import { summariseDefinition } from '../model/tool-definition.js';
import { schemaFault } from './json-schema.js';

const PROPERTY_KEY = /^[a-zA-Z0-9_.-]{1,64}$/;
const COMBINATORS = ['anyOf', 'oneOf', 'allOf'];
const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'];
const DRAFT_2020 = /^https:\/\/json-schema\.org\/draft\/2020-12\/schema#?$/;

/** Claude Code drops the nulls at the top of a schema, and folds a top-level `anyOf` into `properties`, before it checks. */
function inputSchemaFault(schema: UnknownRecord): string | undefined {
  const { $schema: dialect } = schema;
  // Claude Code has only the 2020-12 meta-schema, and lets other dialects through unchecked.
  if (dialect !== undefined && dialect !== null && !(typeof dialect === 'string' && DRAFT_2020.test(dialect)))
    return undefined;
  const top = Object.entries(schema).filter(([key, value]) => value !== null && !COMBINATORS.includes(key));
  const branches = COMBINATORS.flatMap((key) =>
    [schema[key]].flat().map((branch, at) => {
      const properties = valueAt(branch, 'properties');
      return isRecord(properties) ? schemaFault({ properties }, `inputSchema/${key}/${at}`) : undefined;
    }),
  );
  return schemaFault(Object.fromEntries(top), 'inputSchema') ?? branches.find(Boolean);
}

function mistypedField(tool: UnknownRecord): string | undefined {
  const text = ['description', 'title'].find((key) => typeof (tool[key] ?? '') !== 'string');
  if (text) return `${text} must be a string`;
  const hint = HINTS.find((key) => typeof (valueAt(tool, 'annotations', key) ?? false) !== 'boolean');
  return hint && `annotations/${hint} must be true or false`;
}

function faultsOf(tool: UnknownRecord): ToolFault[] {
  const faults: ToolFault[] = [];
  const { inputSchema: schema } = tool;
  if (!isRecord(schema)) faults.push({ kind: 'no-schema', detail: 'it has no inputSchema object' });
  else if (schema.type !== 'object')
    faults.push({ kind: 'not-object', detail: 'the type of its inputSchema is not "object"' });
  else {
    const invalid = inputSchemaFault(schema);
    if (invalid) faults.push({ kind: 'invalid-schema', detail: invalid });
    const key = Object.keys(isRecord(schema.properties) ? schema.properties : {}).find(
      (name) => !PROPERTY_KEY.test(name),
    );
    if (key !== undefined)
      faults.push({
        kind: 'property-key',
        detail: `its property "${key}" is not 1 to 64 letters, digits, "_", "." or "-"`,
      });
  }
  const mistyped = mistypedField(tool);
  if (mistyped) faults.push({ kind: 'mistyped', detail: mistyped });
  const visibility = valueAt(tool, '_meta', 'ui', 'visibility');
  if (Array.isArray(visibility) && !visibility.includes('model'))
    faults.push({ kind: 'app-only', detail: 'its _meta.ui.visibility leaves out the model' });
  return faults;
}

/** What we keep of each definition in a tools/list answer, in order. One malformed tool does not affect the others. */
export function describeTools(definitions: readonly unknown[]): Tool[] {
  return definitions.map((tool, at): Tool => {
    if (!isRecord(tool) || typeof tool.name !== 'string')
      return { name: `#${at + 1}`, faults: [{ kind: 'no-name', detail: 'it has no name' }] };
    return { name: tool.name, faults: faultsOf(tool), definition: summariseDefinition(tool) };
  });
}
