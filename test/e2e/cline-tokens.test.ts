// Cline stores OAuth tokens in its file of servers. They are never sent, shown or stored outside a backup.
import { once } from 'node:events';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { look } from '../clients/support/look.js';
import { setUp } from '../repair/support/set-up.js';

const FILE = '~/.cline/data/settings/cline_mcp_settings.json';
/** Each has `zebra` in it, and none looks like a token. */
const oauth = {
  tokens: {
    access_token: 'zebra',
    refresh_token: 'plain zebra words',
    id_token: '$ZEBRA',
    PATH: '/zebra',
    zebra: true,
  },
  clientInformation: { client_secret: 'zebra-secret' },
  codeVerifier: 'zebraverifier',
};
const PLANTED = /zebra/i;

async function loginServer() {
  const heard = [];
  const server = createServer(async (request, response) => {
    heard.push(JSON.stringify([request.url, request.headers, (await request.toArray()).join('')]));
    response.writeHead(401, { 'www-authenticate': 'Bearer realm="OAuth"' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, heard };
}

const filesWithTokens = (box) =>
  readdirSync(box.home, { recursive: true, withFileTypes: true })
    .filter((one) => one.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => file !== box.path(FILE) && PLANTED.test(readFileSync(file, 'utf8')));

test('no command sends, prints or stores them, and undo keeps a token that was renewed since', async () => {
  const box = setUp();
  const { url, heard } = await loginServer();
  const far = { transport: { type: 'streamableHttp', url }, oauth };
  const mcpServers = {
    far,
    hub: { transport: { type: 'stdio', ...box.direct() }, oauth },
    flat: box.direct({ oauth }),
  };
  box.write(FILE, JSON.stringify({ mcpServers, servers: { moved: { url, oauth } } }));
  const run = async (...args) => {
    const { stdout, stderr } = await box.mcptether(args);
    expect(stdout + stderr, args.join(' ')).not.toMatch(PLANTED);
    return stdout.replace(/\s+/g, ' ');
  };

  const { servers, findings } = JSON.parse(await run('check', '--json'));
  expect(servers.find(({ name }) => name === 'far').probe.state).toBe('needs-login');
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  await run('check');
  await run('status');
  await run('tools', '--json');
  await run('log', '--json');
  await run('check', '--mcp-config', box.path(FILE), '--json');
  expect(await run('fix', 'far', '--wrap', '--yes')).toContain("needs the client's own OAuth login");
  expect(filesWithTokens(box)).toEqual([]);

  const preview = await run('fix', '--wrap', '--yes');
  expect(preview).toMatch(/"oauth": .*✔ Move moved/);
  expect(preview).toContain('✔ Wrap the user entry of hub');
  const backups = filesWithTokens(box);
  expect(backups.map((file) => file.replace(/.*\/repairs\//, '')).sort()).toEqual(['1/0.after', '1/0.before']);

  box.write(FILE, box.read(FILE).replace('"access_token":"zebra"', '"access_token":"new zebra"'));
  expect(await run('undo', '--yes')).toContain('Taken back');
  expect(box.json(FILE).mcpServers).toMatchObject({ far: { oauth: { tokens: { access_token: 'new zebra' } } } });
  expect(box.json(FILE).mcpServers.hub).toEqual(mcpServers.hub);
  expect(filesWithTokens(box)).toEqual([]);
  expect(heard.length).toBeGreaterThan(0);
  expect(heard.join()).not.toMatch(PLANTED);
});

test('a token that a server prints is masked', async () => {
  const box = setUp();
  const script = box.write('~/leak.mjs', "console.error('got plain zeb' + 'ra words'); process.exit(1);");
  box.write(FILE, { mcpServers: { hub: { command: process.execPath, args: [script], oauth } } });
  const snapshot = JSON.stringify(await box.check());
  expect(snapshot).toContain('got ');
  expect(snapshot).not.toMatch(PLANTED);
});

test('whichever character is lost from the file, nothing that is read from it holds a token', () => {
  const box = setUp();
  const { zebra: _, ...tokens } = oauth.tokens;
  const login = { ...oauth, tokens };
  const text = JSON.stringify({
    mcpServers: { far: { url: 'http://a/', oauth: login }, hub: { oauth: login, command: 'node', args: ['a'] } },
  });
  for (let at = 0; at < text.length; at += 1) {
    const file = box.write(FILE, text.slice(0, at) + text.slice(at + 1));
    // A broken file that is new is taken to be half saved, and waited for.
    utimesSync(file, 0, 0);
    const { servers, said } = look(box, { client: 'cline' });
    const shown = servers.flatMap(({ entries }) => entries).map(({ name, reason, written }) => [name, reason, written]);
    expect(JSON.stringify([shown, said]), box.read(FILE)).not.toMatch(PLANTED);
  }
});
