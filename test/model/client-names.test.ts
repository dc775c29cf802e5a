import { expect, test } from 'vitest';
import { clientNamed } from '../../src/model/client-names.js';

test.each([
  ['claude-code', 'claude-code'],
  ['claude-ai', 'claude-desktop'],
  ['codex-mcp-client', 'codex'],
  ['gemini-cli-mcp-client', 'gemini-cli'],
  ['qwen-cli-mcp-client-hub', 'qwen-code'],
  ['qwen-cli-mcp-client-codex', 'qwen-code'],
  ['@cline/core', 'cline'],
  ['cursor-vscode', 'cursor'],
  ['Visual Studio Code - Insiders', 'vscode'],
  ['Code - OSS', 'vscode'],
  ['Zed', 'zed'],
  ['customized-agent', undefined],
  [undefined, undefined],
])('the handshake name %s is that of the client %s', (name, client) => {
  expect(clientNamed(name)).toBe(client);
});
