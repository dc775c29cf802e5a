// The logs of a session that ended yesterday, so that the Tools pane has a day's calls to show.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { logFolder } from '../clients/claude-code/log-files.js';
import type { Host } from '../model/host.js';
import { DAY_MS } from '../model/time.js';
import { DEMO_TOOLS } from './tools.js';

const CALL_GAP_MS = 40_000;

/** Every third tool is in use, up to a dozen, and each less than the one before. One call in eleven fails. */
function callsOf(tools: readonly string[]): { tool: string; ms: number; failed: boolean }[] {
  const used = tools.filter((_, at) => at % 3 === 0).slice(0, 12);
  return used.flatMap((tool, rank) =>
    Array.from({ length: Math.ceil(40 / (rank + 1)) }, (_, at) => ({
      tool,
      ms: 20 + ((rank * 97) % 300) + ((at * 53) % 170),
      failed: at % 11 === 10,
    })),
  );
}

export function writeYesterdaysLogs(host: Host): void {
  const startedAt = host.now() - DAY_MS;
  const line = (at: number, debug: string): string =>
    `${JSON.stringify({ debug, timestamp: new Date(at).toISOString(), sessionId: 'yesterday', cwd: host.cwd })}\n`;
  for (const [server, tools] of Object.entries(DEMO_TOOLS)) {
    const lines = callsOf(tools).flatMap(({ tool, ms, failed }, index) => {
      const at = startedAt + index * CALL_GAP_MS;
      const outcome = failed ? 'failed after 0s: not found' : `completed successfully in ${ms}ms`;
      return [line(at, `Calling MCP tool: ${tool}`), line(at + ms, `Tool '${tool}' ${outcome}`)];
    });
    const folder = logFolder(host, host.cwd, server);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${new Date(startedAt).toISOString().replace(/[:.]/g, '-')}.jsonl`), lines.join(''));
  }
}
