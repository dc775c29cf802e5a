// What Claude Code makes of each form of rule. The real client is held to the same tables.

/** The shell of the client. `PORT` stands for a port that is each case's own, and `UNIQUE` for such a word. */
export const SHELL = {
  HOST: 'localhost',
  SEGMENT: 'mcp',
  TWO: 'a/mcp',
  STAR: '*',
  EMPTY: '',
  DOTS: '..',
  SCHEME: 'http',
  QUERY: 'mcp?x=1',
  ORIGIN: 'http://localhost',
  WORD: 'word',
  BOTH: 'shell',
};
/** The `env` of the user's settings. */
const SETTINGS_ENV = { SET: 'set', SET_TOO: 'set-too', SET_AGAIN: 'set-again', BOTH: 'settings' };

const L = 'http://localhost:PORT';
const M = `${L}/mcp`;

/** A `serverUrl` rule, a server's URL, and the lists in which that rule matches it. */
export const URL_CASES = [
  [L, M, 'both'],
  [L, `${M}?a=1`, 'both'],
  [`${L}/`, M, 'neither'],
  [`${L}/`, L, 'both'],
  [`${L}/*`, L, 'both'],
  [`${L}/*`, `${M}/a/b?x=1`, 'both'],
  [`${M}/*`, M, 'neither'],
  [`${L}/m*p`, `${L}/m/a/p`, 'both'],
  [`${L}/MCP`, M, 'neither'],
  [M, `${M}/`, 'deny'],
  [M, `${M}//`, 'deny'],
  [`${M}/`, `${M}?a=1`, 'deny'],
  [`${L}/m*p`, `${M}/?a=1`, 'deny'],
  [`${L}/m*/`, M, 'neither'],
  [M, `${M}#part`, 'both'],
  [`${M}?a=*`, `${M}?a=2`, 'both'],
  [`${M}?a=1`, `${M}?a=2`, 'neither'],
  [`${M}?a=1`, `${M}/?a=1`, 'neither'],
  [`${L}?a=1`, `${M}?a=1`, 'neither'],
  [M, `${L}/a/../mcp`, 'both'],
  [M, `${L}/%6dcp`, 'neither'],
  [`${L}/a b`, `${L}/a b`, 'both'],
  ['HTTP://LOCALHOST.:PORT/mcp', M, 'both'],
  [M, 'http://user:word@LOCALHOST:PORT/mcp', 'both'],
  ['*://localhost:PORT', M, 'both'],
  ['h*://localhost:PORT', M, 'neither'],
  ['https://localhost:PORT', M, 'neither'],
  ['http://*host:PORT/*', M, 'both'],
  ['http://*.localhost:PORT/*', M, 'neither'],
  ['http://localhost:*/UNIQUE', `${L}/UNIQUE`, 'both'],
  ['http://localhost/UNIQUE', `${L}/UNIQUE`, 'neither'],
  ['http://*/UNIQUE', `${L}/UNIQUE`, 'both'],
  ['http://*/UNIQUE', `${L}/a/UNIQUE`, 'neither'],
  ['*UNIQUE*', `${L}/UNIQUE`, 'neither'],
  ['localhost:PORT/*', M, 'neither'],
  [`${L}*`, M, 'neither'],
  ['http://127.0.0.1:PORT', M, 'neither'],
  ['http://127.0.0.1:PORT', 'http://127.1:PORT/mcp', 'both'],
  ['http://127.0.0.*:PORT', 'http://127.0.0.1:PORT/mcp', 'both'],
  ['ws://localhost:PORT', 'ws://localhost:PORT/mcp', 'both'],
  [L, 'ws://localhost:PORT/mcp', 'neither'],
  ['${SCHEME}://${HOST}:PORT/${SEGMENT}${EMPTY}', M, 'both'],
  [`${L}/\${TWO}`, `${L}/a/mcp`, 'both'],
  [M, '${ORIGIN}:PORT/mcp', 'both'],
  [`${L}/\${UNSET:-*}`, M, 'both'],
  [`${M}\${UNSET}`, M, 'neither'],
  ['${ORIGIN}:PORT/mcp', M, 'deny'],
  [`${L}/\${STAR}`, M, 'deny'],
  [`${L}/a/\${DOTS}/mcp`, M, 'deny'],
  [`${L}/\${QUERY}`, `${M}?x=1`, 'deny'],
];

/** The arguments in a `serverCommand` rule, a server's arguments, and the lists in which that rule matches it. */
const COMMAND_CASES = [
  [['${WORD}'], ['word'], 'both'],
  [['word'], ['${WORD}'], 'both'],
  [['${UNSET:-default}'], ['default'], 'both'],
  [['${UNSET}'], ['${UNSET}'], 'both'],
  [['${UNSET}a'], ['a'], 'neither'],
  [['a'], ['a', 'b'], 'neither'],
  [['a*'], ['ab'], 'neither'],
  [['${SET}'], ['set'], 'deny'],
  [['set-too'], ['${SET_TOO}'], 'both'],
  [['${SET_AGAIN:-default}'], ['default'], 'both'],
  [['${SET_AGAIN:-default}'], ['set-again'], 'neither'],
  [['${BOTH}'], ['shell'], 'both'],
  [['${BOTH}'], ['settings'], 'neither'],
];

/** Settings, and which of the stdio servers `a`, `b` and `c.d` run under them. */
export const LIST_CASES = [
  [{ allowedMcpServers: [] }, []],
  [{ allowedMcpServers: ['a'] }, []],
  [{ allowedMcpServers: [{ serverName: 'a' }, { serverName: 'B' }, { serverName: 'c.d' }] }, ['a']],
  [{ allowedMcpServers: [{ serverName: 'a' }, { serverCommand: [] }, { serverUrl: '*' }] }, ['a']],
  [{ allowedMcpServers: [{ serverName: 'a' }, { serverCommand: ['true', 'b'] }] }, ['b']],
  [{ deniedMcpServers: [{ serverName: 'c.d' }, { serverName: 'a', serverCommand: ['true', 'b'] }] }, ['a', 'b']],
  [{ allowedMcpServers: 'a', deniedMcpServers: [{ serverName: 'b' }] }, ['a', 'c.d']],
  [{ deniedMcpServers: 'b', allowedMcpServers: [{ serverName: 'b' }] }, ['b']],
];

export const LIST_SERVERS = Object.fromEntries(
  ['a', 'b', 'c.d'].map((name) => [name, { command: 'true', args: [name] }]),
);

/** One server and one rule for each URL and command case, and the names that run when the rules are under `key`. */
export function policySetUp(key, ports) {
  const cases = [
    ...URL_CASES.map(([rule, url, lists], at) => {
      const fill = (text) => text.replace('PORT', ports[at]).replace('UNIQUE', `only${at}here`);
      const entry = { type: url.startsWith('ws') ? 'ws' : 'http', url: fill(url) };
      return { name: `url${at}`, rule: { serverUrl: fill(rule) }, entry, lists };
    }),
    ...COMMAND_CASES.map(([rule, args, lists], at) => ({
      name: `command${at}`,
      rule: { serverCommand: ['true', `${at}`, ...rule] },
      entry: { command: 'true', args: [`${at}`, ...args] },
      lists,
    })),
  ];
  return {
    servers: Object.fromEntries(cases.map(({ name, entry }) => [name, entry])),
    settings: { env: SETTINGS_ENV, [key]: cases.map(({ rule }) => rule) },
    running: cases
      .filter(({ lists }) => lists === (key === 'allowedMcpServers' ? 'both' : 'neither'))
      .map(({ name }) => name),
  };
}
