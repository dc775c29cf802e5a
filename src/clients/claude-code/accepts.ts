import type { Acceptance, Wait } from '../../model/acceptance.js';
import { SDK_VERSIONS } from '../shared/typescript-sdk.js';

const CONNECT: Wait = {
  ms: 30_000,
  raise: (ms) => `set "MCP_TIMEOUT": "${ms}" under "env" in Claude Code's settings.json`,
};

const FIRST_TURN: Wait = { ms: 2000, raise: () => 'pass the server with --mcp-config, for which claude -p waits' };

export const accepts: Acceptance = {
  confirmed: true,
  versions: ['2026-07-28', ...SDK_VERSIONS],
  needsToolsCapability: true,
  faults: {
    'no-name': 'tool',
    'no-schema': 'tool',
    'not-object': 'tool',
    'invalid-schema': 'tool',
    'property-key': 'tool',
    'app-only': 'tool',
    duplicate: 'tool',
  },
  readsLaterPages: true,
  failsOnDiscoverExit: false,
  listsAgain: true,
  limits: { connect: CONNECT, firstTurn: FIRST_TURN },
  http: { mendsSessionOn: [400, 404], retriesStart: true, logsInOn: [401, 403], redirects: 'any-origin' },
};
