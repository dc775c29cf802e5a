import { CLIENT_IDS, type ClientId } from './client.js';

/** The names in a handshake's `clientInfo` that do not contain the client's id, spelt as ids are. */
const OTHER_NAMES: readonly (readonly [RegExp, ClientId])[] = [
  [/^claude-ai$/, 'claude-desktop'],
  [/^(?:visual-studio-code|code-oss|code-server)/, 'vscode'],
  [/^qwen-cli-mcp-client/, 'qwen-code'],
];

/** The client that gives this name in its handshake, such as `codex-mcp-client` or `@cline/core`. */
export function clientNamed(name: string | undefined): ClientId | undefined {
  const spelt = name?.toLowerCase().replace(/[^a-z\d]+/g, '-') ?? '';
  const known = OTHER_NAMES.find(([pattern]) => pattern.test(spelt))?.[1];
  return known ?? CLIENT_IDS.find((id) => id !== 'other' && `-${spelt}-`.includes(`-${id}-`));
}
