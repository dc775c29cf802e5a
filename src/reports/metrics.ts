// The monitor's state as Prometheus metrics. A scrape reads what is already known, and starts nothing.
import { Counter, Gauge, Registry } from 'prom-client';
import { LATENCY_BOUNDS } from '../model/journal.js';
import type { Server } from '../model/snapshot.js';
import type { Monitor } from '../monitor/monitor.js';
import { Totals } from './totals.js';

const SERVER_LABELS = ['server', 'client', 'project'];

type Labels = Record<string, string>;
type Sample = readonly [labels: Labels, value: number];

function labelsOf({ name, client, project }: Server): Labels {
  return { server: name, client, project };
}

export function registryOf(monitor: Monitor): Registry {
  const registry = new Registry();
  let totals = new Map<string, Totals>();
  const servers = (): readonly Server[] => monitor.snapshot().servers;
  const tally = (): void => {
    totals = new Map(servers().map(({ id }) => [id, totals.get(id) ?? new Totals()]));
    for (const [id, total] of totals) total.update(monitor.collectors.tracker.of(id).instances);
  };
  monitor.subscribe(tally);
  tally();

  const add = (
    Kind: typeof Gauge | typeof Counter,
    name: string,
    help: string,
    labelNames: string[],
    samples: () => readonly Sample[],
  ): void => {
    const collect = (): void => {
      metric.reset();
      for (const [labels, value] of samples()) metric.inc(labels, value);
    };
    const metric: Gauge | Counter = new Kind({
      name: `mcptether_${name}`,
      help,
      labelNames,
      registers: [registry],
      collect,
    });
  };
  const each = (value: (server: Server) => number | undefined) => (): Sample[] =>
    servers().flatMap((server): Sample[] => {
      const found = value(server);
      return found === undefined ? [] : [[labelsOf(server), found]];
    });
  const counted = ({ id }: Server, name: string): number | undefined => totals.get(id)?.counts.get(name);

  add(
    Gauge,
    'instances_up',
    'Instances of the server that are running and answering.',
    SERVER_LABELS,
    each(({ instances }) => instances.filter(({ state }) => state === 'up').length),
  );
  add(
    Gauge,
    'tools_offered',
    'Tools that the server offers. Absent until it has been listed.',
    SERVER_LABELS,
    each(({ tools }) => tools?.offered.length),
  );
  add(
    Gauge,
    'tools_stripped',
    'Tools that a whitelist strips, and that are not left out on purpose.',
    SERVER_LABELS,
    each(({ tools }) => tools?.hidden.filter(({ kind }) => kind === 'whitelist').length),
  );
  add(Gauge, 'findings', 'Findings that stand now.', ['rule', 'severity', ...SERVER_LABELS], () =>
    monitor.snapshot().findings.map(({ rule, severity, server: name, serverId }) => {
      const server = servers().find(({ id }) => id === serverId);
      return [{ rule, severity, ...(server ? labelsOf(server) : { server: name ?? '' }) }, 1];
    }),
  );
  add(Counter, 'restarts_total', 'Restarts of the server, by cause.', [...SERVER_LABELS, 'cause'], () =>
    servers().flatMap((server) =>
      [...(totals.get(server.id)?.counts ?? [])].flatMap(([name, value]): Sample[] =>
        name.startsWith('restart:') ? [[{ ...labelsOf(server), cause: name.slice('restart:'.length) }, value]] : [],
      ),
    ),
  );
  add(
    Counter,
    'calls_total',
    'Tool calls that a wrapper has seen to their end.',
    SERVER_LABELS,
    each((server) => counted(server, 'calls')),
  );
  add(
    Counter,
    'calls_failed_total',
    'Tool calls that ended in an error.',
    SERVER_LABELS,
    each((server) => counted(server, 'failed')),
  );
  add(
    Gauge,
    'calls_in_flight',
    'Tool calls that a wrapped server is working on.',
    SERVER_LABELS,
    each(({ instances }) =>
      instances.some(({ calls }) => calls)
        ? instances.reduce((sum, { calls }) => sum + (calls?.inFlight ?? 0), 0)
        : undefined,
    ),
  );
  add(Gauge, 'last_look_timestamp_seconds', 'When the monitor last read the files and processes.', [], () => [
    [{}, (monitor.options.host.now() - (performance.now() - monitor.lookedAt)) / 1000],
  ]);

  const name = 'mcptether_call_duration_seconds';
  const values = (): { metricName: string; labels: Labels; value: number }[] =>
    servers().flatMap((server) => {
      const calls = counted(server, 'calls');
      if (calls === undefined) return [];
      const labels = labelsOf(server);
      const bucket = (le: string, value: number) => ({
        metricName: `${name}_bucket`,
        labels: { ...labels, le },
        value,
      });
      return [
        ...LATENCY_BOUNDS.map((bound) => bucket(String(bound), counted(server, `le:${bound}`) ?? 0)),
        bucket('+Inf', calls),
        { metricName: `${name}_sum`, labels, value: counted(server, 'seconds') ?? 0 },
        { metricName: `${name}_count`, labels, value: calls },
      ];
    });
  // The wrappers do the observing, and a Histogram cannot be set to their counts: the registry gets them through `get`.
  const help = 'How long tool calls to a wrapped server take.';
  const get = async (): Promise<object> => ({ name, help, type: 'histogram', values: values() });
  registry.registerMetric(Object.assign(new Gauge({ name, help, registers: [] }), { get }));
  return registry;
}
