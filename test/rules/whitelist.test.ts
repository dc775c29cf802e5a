import { ACCEPTANCE_ROWS } from './support/acceptance-rows.js';
import {
  connection,
  baseline,
  client,
  entry,
  hub,
  names,
  observations,
  observed,
  PROJECT,
  probe,
  projectEntry,
  tools,
  whitelist,
} from './support/observations.js';
import { error, info, testStep, warning } from './support/table.js';

const withTools = (fields) => ({ server: { tools: tools(fields) } });
const hiding = (kind, by = 'a rule') => withTools({ hidden: [{ name: 'tool_2', kind, by }] });
const subagent = (deadPatterns) =>
  withTools({ subagents: [{ name: 'scout', file: `${PROJECT}/scout.md`, tools: [], deadPatterns }] });

const gate = { gate: true };
const selected = { gate: true, selectedServers: ['hub'] };
const unlisted = { server: { tools: null, probe: probe('skipped', { message: 'the project is not trusted' }) } };
const listed = (fields) => ({ audit: { whitelist: whitelist(fields) } });
const shared = (...unmatched) => listed({ shared: true, unmatched });
const several = (...servers) =>
  observations({ servers: servers.map((fields, index) => observed({ name: `s${index}`, ...fields })) });

const offering = (amount, fields = {}, firm = true) => ({
  adapter: client({ toolLimit: { tools: 10, firm } }),
  ...withTools({ offered: names(amount) }),
  ...fields,
});

testStep(3, {
  ...ACCEPTANCE_ROWS,
  'no-tools': [
    [
      'a list that failed for the agent',
      hub({ connections: [connection({ listFailure: { at: 1, text: 'no registry' } })] }),
      error('no registry', { fix: 'It lists them now. Run /mcp reconnect hub.' }),
    ],
    ['an agent that is connected', hub({ connections: [connection()] })],
  ],
  'tool-not-whitelisted': [
    [
      'a tool that the whitelist lacks',
      hub({ ...hiding('whitelist'), ...listed() }),
      error('1 of 3 tools is missing from tools.txt: tool_2.', {
        tools: ['tool_2'],
        file: `${PROJECT}/tools.txt`,
        fix: 'mcptether fix hub --whitelist-add',
      }),
    ],
    [
      "the server's own list",
      hub(hiding('whitelist')),
      error("the server's own whitelist", { fix: 'Add them to the list that the server goes by, or' }),
    ],
    [
      'an allowed tool that the server leaves out, once',
      hub({ ...hiding('whitelist'), audit: { whitelist: whitelist(), withheld: ['tool_2'] } }),
      error('leaves out 1 tool that tools.txt allows: tool_2', { fix: 'Restart the server' }),
    ],
    ['a tool that is excluded on purpose', hub({ ...hiding('excluded'), ...listed() })],
    ['a complete whitelist', hub(listed())],
  ],
  'not-audited': [
    [
      'a drill that could not run',
      hub({ drill: { kind: 'refused', reason: 'not approved yet' } }),
      error('could not be drilled', { fix: '--trust-project' }),
    ],
    [
      'an unusable whitelist, also in the monitor',
      hub({ audit: { skipReason: 'the list is empty.' } }),
      error('could not be audited: the list is empty.', { fix: 'Remove that obstacle' }),
    ],
    ['a selected server with no list', hub(unlisted, selected), error('not trusted', { fix: '--trust-project' })],
    ['a whitelisted server with no list', hub({ ...unlisted, ...listed() }, gate), error('not trusted')],
    ['a server of the baseline with no list', hub(unlisted, { ...gate, baseline: baseline(tools()) }), error('')],
    [
      'an unapproved entry under --production',
      hub({ ...unlisted, entries: [projectEntry({ state: 'unapproved' })] }, { ...gate, production: true }),
      error('not trusted'),
    ],
    [
      'no tools where the baseline has some',
      hub(withTools({ offered: [] }), { ...gate, baseline: baseline(tools()) }),
      error('it lists no tools at all'),
    ],
    [
      'no tools where the whitelist names some',
      hub({ ...withTools({ offered: [] }), ...listed({ unmatched: ['search'] }) }, gate),
      error('it lists no tools at all'),
    ],
    ['a baseline from another source', hub({}, { ...gate, baseline: baseline(tools({ source: 'copy' })) })],
    ['a list cut short', hub({ lastProbe: { incomplete: 'too many pages' } }, selected), error('too many pages')],
    [
      'a whitelist that applies to no server',
      observations({ ...gate, whitelist: 'tools.txt', servers: [] }),
      error('No server was found to compare with tools.txt.', { server: null }),
    ],
    ['a server with no list in the monitor', hub({ ...unlisted, ...listed() })],
    ['a server that the baseline lacks', hub({ ...unlisted, name: 'db' }, { ...gate, baseline: baseline(tools()) })],
    ['a server that nobody asked about', hub(unlisted, gate)],
    [
      'an unapproved entry without --production',
      hub({ ...unlisted, entries: [projectEntry({ state: 'unapproved' })] }, gate),
    ],
    [
      'a server that is off, under a shared list',
      hub({ ...unlisted, ...shared(), entries: [entry({ state: 'disabled' })] }, gate),
    ],
    [
      'a server with no tools, beside others under a shared list',
      { ...several({ ...withTools({ offered: [] }), ...shared('tool_1') }, shared()), ...gate },
    ],
    ['a whitelist and no server, in the monitor', observations({ whitelist: 'tools.txt', servers: [] })],
    ['a server that was audited', hub(listed(), { ...selected, whitelist: 'tools.txt', baseline: baseline(tools()) })],
  ],
  'tool-invalid': [
    [
      'a tool that the client drops',
      hub(hiding('invalid', 'no schema')),
      warning('Claude Code drops 1 tool: tool_2 (no schema).', { tools: ['tool_2'] }),
    ],
    ['a name used twice', hub({ audit: { duplicates: ['tool_1'] } }), warning('tool_1 (a second tool of this name)')],
    ['a filtered tool', hub(hiding('filter'))],
  ],
  'tools-lost': [
    [
      'a tool of an earlier list',
      hub(withTools({ lost: ['search'] })),
      warning('1 tool that it offered before: search.', { tools: ['search'] }),
    ],
    [
      'a tool of a baseline from another machine',
      hub(withTools({ lost: ['search'] }), { baseline: baseline(tools(), { id: 'elsewhere' }) }),
      warning('has in the baseline', { fix: 'save a new baseline' }),
    ],
    [
      'more tools than a message can name',
      hub(withTools({ lost: names(25) })),
      warning('tool_20 and 5 more.', { tools: names(25) }),
    ],
    ['an unchanged list', hub()],
    ['a server with no list', hub(unlisted)],
  ],
  'tool-limit': [
    [
      'servers that pass the limit together',
      several(offering(6), offering(5)),
      warning('Claude Code is offered 11 tools, and takes at most 10.', { server: null }),
    ],
    ['a limit that is only reported', hub(offering(11, {}, false)), info('is reported to take')],
    [
      'two projects, once with the higher total',
      several(offering(12), offering(11, { project: '/other' })),
      warning('12 tools'),
    ],
    ['exactly the limit', hub(offering(10))],
    ['servers in different projects', several(offering(6), offering(6, { project: '/other' }))],
    ['a server that is off', hub(offering(11, { entries: [entry({ state: 'disabled' })] }))],
    [
      'tools that are hidden anyway',
      hub(offering(0, withTools({ offered: names(11), hidden: [{ name: 'tool_1', kind: 'filter', by: 'a rule' }] }))),
    ],
    ['a client with no limit', hub(withTools({ offered: names(500) }))],
  ],
  'whitelist-stale': [
    [
      'a misspelt entry',
      hub({ ...withTools({ offered: ['search'] }), ...listed({ unmatched: ['mcp__hub__serach'] }) }),
      warning('1 entry in tools.txt matches no tool: mcp__hub__serach (nearest: mcp__hub__search).', {
        server: 'hub',
        tools: ['mcp__hub__serach'],
      }),
    ],
    [
      'an entry of a shared list that no server has',
      several(shared('gone', 'of_s1'), shared('gone')),
      warning('matches no tool: gone.', { server: null, tools: ['gone'] }),
    ],
    [
      'a shared list, without waiting for a server that is off',
      several(shared('gone'), { ...shared(), server: { state: 'off', tools: null } }),
      warning('gone'),
    ],
    ["an unknown server's entry", hub(shared('mcp__db__query')), warning('mcp__db__query')],
    ["the selected server's own entry", hub(shared('mcp__hub__gone'), selected), warning('mcp__hub__gone')],
    ['an entry of a server that --server leaves out', hub(shared('mcp__db__query'), selected)],
    ['an entry that may be of an unlisted server', several(shared('gone'), { ...shared('gone'), ...unlisted })],
    ['a list cut short', hub({ ...listed({ unmatched: ['gone'] }), lastProbe: { incomplete: 'too many pages' } })],
    ['entries that all match', hub(listed())],
  ],
  'tool-hidden': [
    [
      "a client's filter",
      hub(hiding('filter', 'deny in settings.json')),
      info('keeps 1 tool from the model: tool_2 (deny in settings.json).', { tools: ['tool_2'] }),
    ],
    [
      "a subagent's pattern that matches nothing",
      hub(subagent(['mcp__hub__t*'])),
      info('Subagent scout (scout.md) lists mcp__hub__t*', { file: `${PROJECT}/scout.md` }),
    ],
    ['a subagent whose patterns match', hub(subagent([]))],
    ['a tool that the whitelist strips', hub(hiding('whitelist'))],
  ],
});
