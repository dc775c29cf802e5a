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
