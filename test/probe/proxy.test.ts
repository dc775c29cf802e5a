// The names here resolve nowhere: only the test's own proxy knows them, and it sends each to a loopback server.
import { createServer as createTlsServer } from 'node:https';
import { expect, test } from 'vitest';
import { listTools } from '../../src/probe/list-tools.js';
import { proxyFor } from '../../src/protocol/proxy.js';
import { scratch } from '../support/scratch.js';
import { check, freePort, register, SERVER } from '../support/set-up.js';
import { LOGIN, proxyTo } from './proxy-server.js';
import { selfSigned } from './self-signed.js';
import { listen } from './servers.js';

const probe = (url, env) =>
  listTools({ transport: 'http', url, headers: {} }, { timeoutMs: 40_000, capabilities: {}, root: '/', host: { env } });

test('check lists a server that only the proxy can reach', async () => {
  const box = scratch();
  const port = await freePort();
  box.start(process.execPath, [SERVER], { env: { PORT: String(port) } });
  await expect.poll(() => fetch(`http://127.0.0.1:${port}`).then(({ status }) => status, String)).toBe(405);
  const { host, asked } = await proxyTo(port);
  register(box, { user: { hub: { type: 'http', url: 'http://hub.invalid/mcp' } } });
  const found = await check(box, [], { env: { HTTP_PROXY: `http://${LOGIN}@${host}` } });
  expect([found.server('hub').tools.offered, found.troubles]).toEqual([['search', 'fetch', 'store'], []]);
  expect([...asked]).toEqual(['http://hub.invalid/mcp']);
});

test("HTTPS goes through a tunnel, and the server's certificate is still checked", async () => {
  const { host, asked } = await proxyTo(await listen(createTlsServer(selfSigned())));
  const listing = await probe('https://hub.invalid/mcp', { https_proxy: `${LOGIN}@${host}` });
  expect([listing.diagnosis.cause, [...asked]]).toEqual(['tls', ['hub.invalid:443']]);
});

test.each(['http', 'https'])('over %s, a failure of the proxy is not blamed on the server', async (scheme) => {
  const { host } = await proxyTo(await freePort());
  const closed = `127.0.0.1:${await freePort()}`;
  const said = async (address) => {
    const { diagnosis, message } = await probe(`${scheme}://hub.invalid/mcp`, { [`${scheme}_proxy`]: address });
    expect(diagnosis.remedy).toContain('NO_PROXY');
    return message;
  };
  expect(await said(`http://ada:wrong-word@${host}`)).toBe(`the proxy ${host} answered HTTP 407`);
  expect(await said(`http://${LOGIN}@${closed}`)).toBe(`the proxy ${closed} failed: connect ECONNREFUSED ${closed}`);
  for (const address of [`socks5://${LOGIN}@${host}`, 'http://', `http://ada:100%@${host}`])
    expect(await said(address)).toBe(`${scheme}_proxy is not an http:// or https:// address`);
});

test.each([
  ['https://hub.test', '', true],
  ['https://hub.test', '*', false],
  ['https://a.hub.test', 'other.test, HUB.test', false],
  ['https://hub.test', '.hub.test', false],
  ['https://a.hub.test', '*.hub.test', false],
  ['https://github.test', 'hub.test', true],
  ['https://hub.test', 'hub.test:443', false],
  ['https://hub.test:8443', 'hub.test:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '2.7,192.0.2.0/30,192.0.2.0/99,192.0.2.0/,::/0', true],
  ['https://[2001:db8::1]:8443', '[2001:db8::1]:8443', false],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://localhost:3000', '', false],
  ['https://127.0.0.2', '', false],
  ['https://[::1]', '', false],
  ['http://hub.test', '', false],
])('%s with HTTPS_PROXY and NO_PROXY=%s goes through the proxy: %s', (url, NO_PROXY, proxied) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY })?.href).toBe(
    proxied ? 'http://proxy.test:3128/' : undefined,
  );
});
