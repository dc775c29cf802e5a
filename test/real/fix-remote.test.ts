// A remote entry that `fix` has turned into a `wrap --url` line, in each client's own spelling and environment.
import { expect, test } from 'vitest';
import { startSession } from '../clients/support/session.js';
import { BEARER, remoteServer } from '../repair/support/remote-server.js';
import { scratch } from '../support/scratch.js';
import { codex } from './support/codex.js';
import { copilot } from './support/copilot.js';
import { gemini } from './support/gemini.js';
import { openCode } from './support/opencode.js';

const ENTRIES = {
  codex: (url) => `\n[mcp_servers.hub]\nurl = "${url}"\nhttp_headers = { Authorization = "${BEARER.Authorization}" }\n`,
  'gemini-cli': (url) => ({ mcpServers: { hub: { httpUrl: url, headers: BEARER } } }),
  opencode: (url) => ({ mcp: { hub: { type: 'remote', url, headers: BEARER } } }),
  'copilot-cli': (url) => ({ mcpServers: { hub: { type: 'http', url, headers: BEARER, tools: ['*'] } } }),
};

test.each([codex, gemini, openCode, copilot])(
  '$id has the tools of a remote server that fix wrapped',
  async (client) => {
    const box = scratch();
    const file = client.user(box, {});
    const entry = ENTRIES[client.id](await remoteServer());
    box.write(file, typeof entry === 'string' ? box.read(file) + entry : { ...JSON.parse(box.read(file)), ...entry });
    await box.mcptether(['fix', 'hub', '--wrap', '--yes']);
    expect(box.read(file)).toContain('--header-env');

    const { offered } = await startSession(box, client);
    expect(offered.filter((name) => /hub.+alpha$/.test(name))).toHaveLength(1);
  },
);
