import { once } from 'node:events';
import type { Server } from 'node:http';
import { Monitor } from '../monitor/monitor.js';
import { onStdoutClosed } from '../os/stdout-closed.js';
import { onNotice } from '../reports/notices.js';
import type { SnapshotWriter } from '../reports/snapshot-writer.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { startEventCommand } from './shared/event-command.js';
import { DIAGNOSIS_FLAGS, EVENT_COMMAND_FLAGS, readOnly, SELECTION_FLAGS } from './flags/common.js';
import { startSnapshotWriter } from './shared/keep-snapshot.js';
import { monitorOptions } from './shared/monitor-options.js';
import { address, text } from './flags/parsers.js';

const FLAGS = {
  ...SELECTION_FLAGS,
  ...DIAGNOSIS_FLAGS,
  ...EVENT_COMMAND_FLAGS,
  metrics: {
    usage: '--metrics <[host:]port>',
    help: 'serve /metrics and /healthz; a bare port binds loopback',
    parse: address,
  },
  snapshot: { usage: '--snapshot <file>', help: 'keep a snapshot current in this file, for --from', parse: text },
};

/** If the reader of stdout stalls, lines past this are dropped, so that memory is bounded and the monitor runs on. */
const MAX_UNREAD_BYTES = 16 * 1024 * 1024;

async function watch(
  flags: FlagValues<typeof FLAGS>,
  { host, output, listenForStop }: CommandContext,
): Promise<number> {
  const { stdout } = output.streams;
  const monitor = new Monitor({
    ...monitorOptions(flags, host, { followAgents: true, probing: 'paced', history: 'all' }),
    live: true,
  });
  const stop = listenForStop();
  const stopped = once(stop.signal, 'abort');
  onStdoutClosed(host, stop.signal, () => stop.abort());
  onNotice(monitor, (notice) => {
    if (stdout.writableLength < MAX_UNREAD_BYTES) stdout.write(`${JSON.stringify(notice)}\n`);
  });
  const stopEventCommand = await startEventCommand(monitor, flags);
  let server: Server | undefined;
  let writer: SnapshotWriter | undefined;
  try {
    await monitor.poll();
    if (flags.metrics) {
      const { metricsUrl, serveMetrics } = await import('../reports/metrics-server.js');
      server = await serveMetrics(monitor, flags.metrics);
      console.error(`mcptether: metrics at ${metricsUrl(server, flags.metrics)}`);
    }
    if (flags.snapshot !== undefined) writer = await startSnapshotWriter(flags.snapshot, monitor, host);
    monitor.watch();
    await stopped;
  } finally {
    stop.abort();
    stopEventCommand?.();
    server?.close().closeAllConnections();
    await Promise.all([writer?.close(), monitor.close()]);
  }
  return monitor.endedByProbe().length > 0 ? 1 : 0;
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [readOnly],
  examples: [
    ['mcptether watch --metrics 9464', 'for Prometheus'],
    ['mcptether watch --on-event ./page-me.sh', 'your own alerts'],
    ['mcptether watch --snapshot /mnt/fleet/$(hostname).json', 'for a view of several machines'],
  ],
  run: watch,
});
