// Where the entry's headers come from, and where they may go.
import { createServer } from 'node:https';
import { describe, expect, test } from 'vitest';
import { LOGIN, proxyTo } from '../../probe/proxy-server.js';
import { selfSigned } from '../../probe/self-signed.js';
import { serve } from '../../probe/servers.js';
import { scratch } from '../../support/scratch.js';
import { freePort } from '../../support/set-up.js';
import { journalText } from '../support/client.js';
import { startRemote } from './client.js';
import { remoteServer } from './servers.js';

const FROM_ENV = { flags: ['--header-env', 'Authorization=DOCS_AUTH'], env: { DOCS_AUTH: 'Bearer plum-tree-one' } };

/** Like some real servers, it quotes the token that it refuses. */
function demandToken(remote, token, status = 401) {
  remote.fault = ({ headers: { authorization }, response }) =>
    authorization !== `Bearer ${token}` && response.writeHead(status).end(`${authorization?.slice(7)} is not valid`);
}

async function firstCall(url, options, box = scratch()) {
  const client = startRemote(box, url, options);
  await client.greet();
  return client.work('a');
}

test('a fixed token that is rotated fails, naming the header and never its value', async () => {
  const [box, remote] = [scratch(), await remoteServer()];
  demandToken(remote, 'plum-tree-one');
  const client = startRemote(box, remote.url, FROM_ENV);
  await client.greet();
  expect(await client.work('a')).toBe('done a');
  demandToken(remote, 'plum-tree-two');
  const error = await client.work('b');
  expect(error).toMatch(/HTTP 401.*The request was not run.*Authorization header \(from DOCS_AUTH\)/);
  expect(journalText(box)).toContain('login-needed');
  expect(error + journalText(box) + client.stderr).not.toContain('plum-tree');
});

test.each([401, 403])('after a %i the command runs again, once for all calls, in the same session', async (status) => {
  const [box, remote] = [scratch(), await remoteServer()];
  const rotate = (token) => {
    box.write('headers.json', { Authorization: `Bearer ${token}` });
    demandToken(remote, token, status);
  };
  rotate('plum-tree-one');
  const client = startRemote(box, remote.url, { flags: ['--header-command', 'echo >> runs; cat headers.json'] });
  await client.greet();
  expect(await client.work('a')).toBe('done a');
  rotate('plum-tree-two');
  expect(await Promise.all(['b', 'c', 'd'].map(client.work))).toEqual(['done b', 'done c', 'done d']);
  expect([box.read('runs'), remote.ran.length, remote.seen('initialize').length]).toEqual(['\n\n', 4, 1]);

  demandToken(remote, 'plum-tree-three', status);
  const error = await client.work('e');
  expect(error).toContain('--header-command');
  expect(error + journalText(box)).not.toContain('plum-tree');
});

test.each([
  [['--header-env', 'X-Key=NOT_SET'], 'NOT_SET is not set'],
  [['--header-command', 'echo plum-tree; echo plum-tree >&2; exit 3'], 'the header command exited with code 3'],
  [['--header-command', 'echo plum-tree'], 'did not print a JSON object'],
  [['--header-command', `printf %s '{"X-Key":"plum-tree\\nx"}'`], 'the header x-key holds a character'],
])('with %j nothing is sent, and the error says why', async (flags, reason) => {
  const [box, remote] = [scratch(), await remoteServer()];
  const error = await firstCall(remote.url, { flags }, box);
  expect(error).toContain(reason);
  expect(error + journalText(box)).not.toContain('plum-tree');
  expect(remote.passages).toEqual([]);
});

test('a login in the URL becomes basic authentication, and a redirect within the origin is followed', async () => {
  const remote = await remoteServer();
  remote.fault = ({ path, response }) => path === '/mcp' && response.writeHead(307, { location: '/mcp/' }).end();
  expect(await firstCall(remote.url.replace('//', '//me:p%40ss@'))).toBe('done a');
  expect(new Set(remote.passages.map(({ headers }) => headers.authorization))).toEqual(
    new Set([`Basic ${btoa('me:p@ss')}`]),
  );
});

test.each([
  ['a redirect', (url, response) => response.writeHead(307, { location: url }).end()],
  [
    'an endpoint event',
    (url, response, method) =>
      method === 'GET'
        ? response.writeHead(200, { 'content-type': 'text/event-stream' }).write(`event: endpoint\ndata: ${url}\n\n`)
        : response.writeHead(405).end(),
  ],
])('%s that points to another origin is not followed', async (_, answer) => {
  const other = await remoteServer();
  const { url } = await serve((request, response) => answer(other.url, response, request.method));
  expect(await firstCall(url, FROM_ENV)).toContain(`another origin, http://127.0.0.1:${other.port}`);
  expect(other.passages).toEqual([]);
});

// The name `hub.invalid` resolves nowhere: only the test's own proxy knows it, and sends it to a loopback server.
describe('a proxy and a private authority', () => {
  test('plain HTTP is forwarded by the proxy', async () => {
    const { host, asked } = await proxyTo((await remoteServer()).port);
    expect(await firstCall('http://hub.invalid/mcp', { env: { HTTP_PROXY: `http://${LOGIN}@${host}` } })).toBe(
      'done a',
    );
    expect([...asked]).toEqual(['http://hub.invalid/mcp']);
  });

  test('HTTPS goes through a tunnel, and needs a certificate that is trusted', async () => {
    const [box, identity] = [scratch(), selfSigned('hub.invalid')];
    const remote = await remoteServer({ front: createServer(identity) });
    const { host, asked } = await proxyTo(remote.port);
    const env = { https_proxy: `${LOGIN}@${host}` };
    expect(await firstCall('https://hub.invalid/mcp', { env })).toMatch(/TLS failure.*NODE_EXTRA_CA_CERTS/);
    const trusting = { env: { ...env, NODE_EXTRA_CA_CERTS: box.write('ca.pem', identity.cert) } };
    expect(await firstCall('https://other.invalid/mcp', trusting)).toMatch(/TLS failure/);
    expect(remote.passages).toEqual([]);
    expect(await firstCall('https://hub.invalid/mcp', trusting)).toBe('done a');
    expect([...asked]).toEqual(['hub.invalid:443', 'other.invalid:443']);
    expect(remote.passages[0].headers).not.toHaveProperty('proxy-authorization');
  });

  test('HTTPS without a proxy', async () => {
    const [box, identity] = [scratch(), selfSigned('localhost')];
    const { port } = await remoteServer({ front: createServer(identity) });
    const env = { NODE_EXTRA_CA_CERTS: box.write('ca.pem', identity.cert) };
    expect(await firstCall(`https://localhost:${port}/mcp`, { env })).toBe('done a');
  });

  test.each(['http', 'https'])('over %s, a failure of the proxy is named as such', async (scheme) => {
    const { host } = await proxyTo(await freePort());
    const error = await firstCall(`${scheme}://hub.invalid/mcp`, {
      env: { [`${scheme}_proxy`]: `ada:plum-tree@${host}` },
    });
    expect(error).toMatch(/the proxy 127.0.0.1:\d+ answered HTTP 407.*NO_PROXY/);
    expect(error).not.toContain('plum-tree');
  });
});
