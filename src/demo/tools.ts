const THINGS = [
  'page',
  'note',
  'space',
  'label',
  'comment',
  'link',
  'draft',
  'folder',
  'source',
  'template',
  'answer',
  'topic',
];
const VERBS = ['get', 'list', 'create', 'update', 'delete', 'search', 'move', 'copy'];

function cross(verbs: readonly string[], things: readonly string[]): string[] {
  return things.flatMap((thing) => verbs.map((verb) => `${verb}_${thing}`));
}

/** The 96 tools in the launcher's whitelist. */
export const ESSENTIAL_TOOLS = cross(VERBS, THINGS);

/** What each of the demo's servers offers. `knowledge` has grown 17 tools that nobody added to the whitelist. */
export const DEMO_TOOLS: Readonly<Record<string, readonly string[]>> = {
  'agent-hub': cross(VERBS, ['agent', 'task', 'message']),
  knowledge: [...ESSENTIAL_TOOLS, ...cross(VERBS, ['graph', 'embedding']), 'reindex_all'],
  browser: ['open', 'click', 'type', 'scroll', 'read', 'screenshot', 'back', 'close'],
  notes: cross(VERBS.slice(0, 5), ['note']),
};

const FIELDS = ['id', 'title', 'parent', 'owner', 'labels', 'body', 'limit', 'cursor'];

/** A definition of an ordinary size, which differs from tool to tool. */
export function definitionOf(name: string): object {
  const words = name.replaceAll('_', ' ');
  const fields = FIELDS.slice(0, 1 + (name.length % FIELDS.length));
  const properties = fields.map((field) => [field, { type: 'string', description: `The ${field} to ${words} by.` }]);
  return {
    name,
    description: `Use this to ${words} in the current workspace. It returns the result as JSON.`,
    inputSchema: { type: 'object', properties: Object.fromEntries(properties) },
  };
}
