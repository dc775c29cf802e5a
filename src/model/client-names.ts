import { CLIENT_IDS, type ClientId } from './client.js';

/** The names in a handshake's `clientInfo` that do not start with the client's id. */
const OTHER_NAMES: readonly (readonly [RegExp, ClientId])[] = [
  [/^claude-ai$/, 'claude-desktop'],
  [/^visual-studio-code/, 'vscode'],
];

/** The client that gives this name in its handshake, such as `codex-mcp-client`. */
export function clientNamed(name: string | undefined): ClientId | undefined {
  const spelt = name?.toLowerCase().replaceAll(' ', '-') ?? '';
  const byId = CLIENT_IDS.find((id) => spelt === id || spelt.startsWith(`${id}-`));
  return byId ?? OTHER_NAMES.find(([pattern]) => pattern.test(spelt))?.[1];
}
