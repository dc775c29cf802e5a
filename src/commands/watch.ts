import { once } from 'node:events';
import type { Server } from 'node:http';
import { startHook } from '../alerts/hook.js';
import type { Address } from '../alerts/metrics-server.js';
import { followNotices } from '../alerts/notices.js';
import { Monitor } from '../monitor/monitor.js';
import { type Flags, optionsOf } from './flags.js';
import { onReaderGone } from './reader-gone.js';
import { stopSignal } from './signals.js';

/** Lines for a reader that has stalled are dropped past this, so that memory stays bounded and metrics stay true. */
const MOST_UNREAD = 16 * 1024 * 1024;

export async function watch(flags: Flags & { readonly metrics?: Address }): Promise<number> {
  const monitor = new Monitor(optionsOf(flags, { followAgents: true, probing: 'paced' }));
  const stop = stopSignal();
  const stopped = once(stop.signal, 'abort');
  onReaderGone(() => stop.abort(), stop.signal);
  followNotices(monitor, (notice) => {
    if (process.stdout.writableLength < MOST_UNREAD) process.stdout.write(`${JSON.stringify(notice)}\n`);
  });
  const stopHook = flags.onEvent ? startHook(monitor, flags.onEvent, flags.onEventTimeout * 1000) : undefined;
  let server: Server | undefined;
  try {
    await monitor.look();
    if (flags.metrics) {
      server = await (await import('../alerts/metrics-server.js')).serveMetrics(monitor, flags.metrics);
      const bound = server.address();
      const { host } = flags.metrics;
      if (typeof bound === 'object')
        process.stderr.write(
          `mcptether: metrics at http://${host.includes(':') ? `[${host}]` : host}:${bound?.port}/metrics\n`,
        );
    }
    monitor.watch();
    await stopped;
    return 0;
  } finally {
    stop.abort();
    stopHook?.();
    server?.close().closeAllConnections();
    await monitor.close();
  }
}
