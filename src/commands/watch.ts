import { once } from 'node:events';
import type { Server } from 'node:http';
import { followNotices } from '../reports/notices.js';
import { Monitor } from '../monitor/monitor.js';
import { defineCommand, type ValuesOf } from './command.js';
import { startEventCommand } from './event-command.js';
import { DIAGNOSIS, EVENT_COMMAND, readOnly, SELECTION } from './flags.js';
import { optionsOf } from './monitor-options.js';
import { onReaderGone } from './reader-gone.js';
import { stopSignal } from './signals.js';
import { address } from './values.js';

const FLAGS = {
  ...SELECTION,
  ...DIAGNOSIS,
  ...EVENT_COMMAND,
  metrics: {
    usage: '--metrics <[host:]port>',
    help: 'serve /metrics and /healthz; a bare port binds loopback',
    read: address,
  },
};

/** Lines for a reader that has stalled are dropped past this, so that memory stays bounded and metrics stay true. */
const MOST_UNREAD = 16 * 1024 * 1024;

async function watch(flags: ValuesOf<typeof FLAGS>): Promise<number> {
  const monitor = new Monitor({ ...optionsOf(flags, { followAgents: true, probing: 'paced' }), live: true });
  const stop = stopSignal();
  const stopped = once(stop.signal, 'abort');
  onReaderGone(() => stop.abort(), stop.signal);
  followNotices(monitor, (notice) => {
    if (process.stdout.writableLength < MOST_UNREAD) process.stdout.write(`${JSON.stringify(notice)}\n`);
  });
  const stopHook = await startEventCommand(monitor, flags);
  let server: Server | undefined;
  try {
    await monitor.look();
    if (flags.metrics) {
      server = await (await import('../reports/metrics-server.js')).serveMetrics(monitor, flags.metrics);
      const bound = server.address();
      const { host } = flags.metrics;
      if (typeof bound === 'object')
        process.stderr.write(
          `mcptether: metrics at http://${host.includes(':') ? `[${host}]` : host}:${bound?.port}/metrics\n`,
        );
    }
    monitor.watch();
    await stopped;
  } finally {
    stop.abort();
    stopHook?.();
    server?.close().closeAllConnections();
    await monitor.close();
  }
  return monitor.collectors.survival.harms().length > 0 ? 1 : 0;
}

export const command = defineCommand({
  flags: FLAGS,
  alwaysObeys: [readOnly],
  examples: [
    ['mcptether watch --metrics 9464', 'for Prometheus'],
    ['mcptether watch --on-event ./page-me.sh', 'your own alerts'],
  ],
  run: watch,
});
