import type { Acceptance, StartLimits } from '../../model/acceptance.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import type { Environment } from '../../model/host.js';
import { withConnectLimit } from '../shared/limits.js';
import { SDK_VERSIONS } from '../shared/typescript-sdk.js';

const setVariable = (name: string) => (ms: number) =>
  `set "${name}": "${ms}" under "env" in Claude Code's settings.json`;

const connect = { ms: 30_000, raise: setVariable('MCP_TIMEOUT') };
const firstTurn = { ms: 2000, raise: setVariable('CLAUDE_CODE_MCP_STARTUP_WAIT_MS') };
const ALWAYS_LOAD_WAIT_MS = 5000;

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
  redialsAfterMs: [500, 1500, 4000],
};

export function limitsOf({ scope, raw }: ConfigEntry, variables: Environment): StartLimits {
  const setting = (name: string): number | undefined => Number.parseInt(variables[name] ?? '', 10) || undefined;
  const wait = Math.max(
    setting('CLAUDE_CODE_MCP_STARTUP_WAIT_MS') ?? firstTurn.ms,
    raw.alwaysLoad === true ? (setting('MCP_CONNECT_TIMEOUT_MS') ?? ALWAYS_LOAD_WAIT_MS) : 0,
  );
  // It waits for a server of --mcp-config until that has connected.
  const limits = scope === 'flag' ? { connect } : { connect, firstTurn: { ...firstTurn, ms: wait } };
  return withConnectLimit(limits, setting('MCP_TIMEOUT'));
}
