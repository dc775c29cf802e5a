import type { Acceptance, StartLimits } from '../../model/acceptance.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import type { Environment } from '../../model/host.js';
import { withConnectLimit } from '../shared/limits.js';
import { SDK_VERSIONS } from '../shared/typescript-sdk.js';

const connect = {
  ms: 30_000,
  raise: (ms: number) => `set "MCP_TIMEOUT": "${ms}" under "env" in Claude Code's settings.json`,
};

const firstTurn = { ms: 2000, raise: () => 'set "alwaysLoad": true in its entry, or pass it with --mcp-config' };

export const accepts: Acceptance = {
  confirmed: true,
  versions: ['2026-07-28', ...SDK_VERSIONS],
  needsToolsCapability: true,
  faults: {
    'no-name': 'tool',
    'no-schema': 'tool',
    'not-object': 'tool',
    'invalid-schema': 'tool',
    mistyped: 'tool',
    'property-key': 'tool',
    'app-only': 'tool',
  },
  readsLaterPages: true,
  failsOnDiscoverExit: false,
  listsAgain: true,
  limits: { connect, firstTurn },
  http: {
    mendsSessionOn: [400, 404],
    logsInOn: [401, 403],
    retriesWhenBusy: true,
    followsOtherOrigins: true,
    fallsBackToSse: true,
  },
};

export function limitsOf({ scope, raw }: ConfigEntry, { MCP_TIMEOUT = '' }: Environment): StartLimits {
  const isAwaited = scope === 'flag' || raw.alwaysLoad === true;
  return withConnectLimit(isAwaited ? { connect } : { connect, firstTurn }, Number.parseInt(MCP_TIMEOUT, 10));
}
