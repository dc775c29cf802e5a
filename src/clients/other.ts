// Any other program that runs a server under `wrap`: openai-agents, a bare SDK client, a client that we do not know.
// It has no files that we read. Its agents and servers are found from the wrappers' journals.
import type { Adapter } from './adapter.js';
import { NO_FILTER } from './shared/tool-filter.js';
import { UNCONFIRMED_CLIENT } from './shared/typescript-sdk.js';

export const other: Adapter = {
  id: 'other',
  installed: () => false,
  resolve: () => ({ entries: [], issues: [], sources: [], trusted: false, viewTools: NO_FILTER }),
  recognise: () => undefined,
  capabilities: {},
  accepts: UNCONFIRMED_CLIENT,
  qualify: (_, tool) => [tool],
  // The MCP SDKs do not start a stdio server again. A program that does so gets a new wrapper, which clears the finding.
  afterDeath: () => 'stays-dead',
  reconnect: (server) => `make the program connect to ${server} again, or restart it`,
  fields: { command: 'split', env: 'env' },
};
