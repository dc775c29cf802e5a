// The truth table's rows. A row says how to set a server up and how to break it, and never what should come of it:
// the model's calls decide that, for each client.
//
//   entry(place)    the server's entry, in Claude Code's spelling
//   strike(place)   what happens to it mid-session, after the model has called it once
//   traceless       the strike leaves no trace until the agent's next call, so it is judged only after that
//   seenBefore      mcptether has looked at it before the strike, as an open monitor would have
//   afterRedials    the strike waits until the client has stopped dialling the server
//   outwaits        the client's limit on a start runs out
//   tools           the tools that the model should have, where that is not just `work`
//   faultFor        the clients for which an oddity is a fault
//   only            the clients that the row applies to
//
// `place` has the server's `name` and `folder`, `write` for a file in there, and `pid` once a call has been answered.
import { join } from 'node:path';
import { kill } from '../../support/scratch.js';
import { tool } from './answers.mjs';
import { remoteServer } from './remote-server.js';

const SERVER = join(import.meta.dirname, 'stdio-server.mjs');

/** Every client is set to give up on a start, and on a call, after this long. */
export const LIMIT_MS = 8000;

const words = (place, ...behaviour) => [process.execPath, SERVER, place.folder, ...behaviour];
const run = (command, ...args) => ({ command, args });
const behaves =
  (...behaviour) =>
  (place) =>
    run(...words(place, ...behaviour));
const inShell = (script, behaviour) => (place) => run('sh', '-c', script(words(place, behaviour).join(' ')));
const node = (source) => (place) => run(process.execPath, place.write('server.cjs', source));
const script = (text, mode) => (place) => run(place.write('server', text(words(place, 'plain').join(' ')), mode));
const withTool = (definition) => ({
  entry: behaves('odd-tool', JSON.stringify(definition)),
  tools: ['work', definition.name],
});

const mark = (place) => place.write('struck', '');
const killServer = (place) => place.pid && kill(place.pid);
const signal = (place, name) => place.pid && process.kill(place.pid, name);

/** `prepare` may change the server, and returns more fields for the entry. */
const remote = (options, prepare) => async (place) => {
  place.remote = await remoteServer(options);
  return { type: 'http', url: place.remote.url, ...(await prepare?.(place.remote, place)) };
};
const refusing = (status, headers) => (_, response) => response.writeHead(status, headers).end('Refused');
const requiring = (token) => (request, response) =>
  request.headers.authorization !== `Bearer ${token}` && response.writeHead(401).end('Unauthorized');
const intercepted = (intercept, fields) =>
  remote({}, (server) => {
    server.intercept = intercept;
    return fields;
  });
const refusingOnce = (status) =>
  remote({}, (server) => {
    server.intercept = (_, response) => {
      server.intercept = undefined;
      return response.writeHead(status, { 'retry-after': '1' }).end('Try again');
    };
  });
const interceptWith = (intercept) => (place) => {
  place.remote.intercept = intercept;
};
const bearer = (token) => ({ headers: { Authorization: `Bearer ${token}` } });

export const FAULTS = {
  'no-command': { entry: () => run('no-such-mcp-server') },
  'not-executable': { entry: script((line) => `#!/bin/sh\nexec ${line}\n`, 0o644) },
  'crlf-shebang': { entry: script((line) => `#!/bin/sh\r\nexec ${line}\r\n`, 0o755) },
  'no-module': { entry: node("require('not-installed');\n") },
  'syntax-error': { entry: node('const port = ;\n') },
  'exits-quietly': { entry: behaves('exit-quietly') },
  'no-variable': { entry: behaves('need-variable') },
  'port-taken': { entry: async (place) => behaves('take-port', new URL((await remoteServer()).url).port)(place) },
  mute: { entry: behaves('mute'), outwaits: true },
  'too-slow': { entry: behaves('start-slowly', String(LIMIT_MS + 3000)), outwaits: true },
  'content-length': { entry: behaves('content-length'), outwaits: true },
  'bad-handshake': { entry: behaves('refuse-handshake') },
  'odd-version': { entry: behaves('version', '1.0') },
  'no-capabilities': { entry: behaves('no-capabilities') },
  'list-fails': { entry: behaves('fail-list') },
  'page-2-fails': { entry: behaves('fail-page-2'), tools: ['work', 'extra'] },
  'required-null': withTool(tool('extra', { type: 'object', required: null })),
  'bare-any-of': withTool(tool('extra', { anyOf: [{ type: 'object' }] })),
  'no-schema': withTool({ name: 'extra' }),

  killed: { entry: behaves('plain'), strike: killServer },
  'dies-for-good': {
    entry: behaves('fail-once-struck'),
    strike: (place) => mark(place) && killServer(place),
    traceless: true,
  },
  'crashes-in-call': { entry: behaves('crash-in-call'), strike: mark, traceless: true },
  'shell-loop': { entry: inShell((line) => `while true; do ${line}; sleep 1; done`, 'strict'), strike: killServer },
  'launcher-lives': { entry: inShell((line) => `${line}; sleep 600; exit`, 'plain'), strike: killServer },
  stopped: { entry: behaves('plain'), strike: (place) => signal(place, 'SIGSTOP') },
  hangs: { entry: behaves('hang'), strike: mark, traceless: true },
  'closes-stdout': { entry: behaves('close-stdout'), strike: mark, traceless: true },
  'dead-bridge': { entry: behaves('dead-bridge'), strike: mark, traceless: true },
  'adds-tool': {
    entry: behaves('add-tool'),
    strike: (place) => mark(place) && signal(place, 'SIGUSR2'),
    seenBefore: true,
    tools: ['work', 'extra'],
  },

  'wrong-token': { entry: intercepted(requiring('right'), bearer('wrong')) },
  'needs-login': { entry: intercepted(requiring('right')) },
  'always-502': { entry: intercepted(refusing(502)) },
  'always-429': { entry: intercepted(refusing(429, { 'retry-after': '1' })) },
  'web-page': { entry: intercepted(refusing(200, { 'content-type': 'text/html' })) },
  'wrong-path': { entry: remote({}, ({ url }) => ({ url: `${url}/v2` })) },
  'wrong-type': { entry: remote({}, () => ({ type: 'sse' })), only: ['claude-code', 'gemini-cli', 'copilot-cli'] },
  down: { entry: remote({ down: true }) },
  'up-too-late': { entry: remote({ down: true }), strike: (place) => place.remote.start(), afterRedials: true },
  'goes-down': { entry: remote(), strike: (place) => place.remote.stop() },
  'turns-502': { entry: remote(), strike: interceptWith(refusing(502)) },
  'token-rotated': { entry: intercepted(requiring('old'), bearer('old')), strike: interceptWith(requiring('new')) },
  'restart-404': {
    entry: remote({ forgotten: 404 }),
    strike: (place) => place.remote.forgetSessions(),
    traceless: true,
  },
  'restart-400': {
    entry: remote({ forgotten: 400 }),
    strike: (place) => place.remote.forgetSessions(),
    traceless: true,
  },
};

/** Healthy, however they look. */
export const ODDITIES = {
  plain: { entry: behaves('plain') },
  banner: { entry: behaves('banner'), faultFor: ['cline'] },
  'noisy-stderr': { entry: behaves('noisy-stderr') },
  'bit-slow': { entry: behaves('start-slowly', '1000') },
  'two-pages': { entry: behaves('two-pages'), tools: ['work', 'extra'] },
  'old-version': { entry: behaves('version', '2024-11-05') },
  'no-discover': { entry: behaves('exit-on-discover') },
  'no-ping': { entry: behaves('no-ping') },
  'has-child': { entry: behaves('keep-child') },
  'tool-error': { entry: behaves('tool-error') },
  'under-shell': { entry: inShell((line) => `cd / && ${line}; exit`, 'plain') },
  'no-arguments': { entry: script((line) => `#!/bin/sh\nexec ${line}\n`, 0o755) },

  'remote-plain': { entry: remote() },
  'remote-streams': { entry: remote({ streamed: true }) },
  'right-token': { entry: intercepted(requiring('right'), bearer('right')) },
  'one-503': { entry: refusingOnce(503) },
  'one-429': { entry: refusingOnce(429) },
  redirected: {
    entry: remote({}, async (server) => {
      server.intercept = refusing(307, { location: (await remoteServer()).url });
    }),
  },
  'header-command': {
    entry: intercepted(requiring('made'), { headersHelper: `echo '{"Authorization":"Bearer made"}'` }),
    only: ['claude-code', 'codex'],
  },
};
