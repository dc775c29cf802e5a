// The monitor's state as Prometheus metrics. A scrape reads what is already known, and starts nothing.
import { Counter, Gauge, Registry } from 'prom-client';
import { LATENCY_BOUNDS } from '../model/journal.js';
import type { Connection, Server } from '../model/snapshot.js';
import type { Monitor } from '../monitor/monitor.js';
import { ServerCounters } from './server-counters.js';

const SERVER_LABELS = ['server', 'client', 'project'];
const CONNECTION_STATES: readonly Connection['state'][] = ['ok', 'broken', 'unverified'];

type MetricLabels = Record<string, string>;
type MetricSample = readonly [labels: MetricLabels, value: number];

function labelsOf({ name, client, project }: Server): MetricLabels {
  return { server: name, client, project };
}

export function createRegistry(monitor: Monitor): Registry {
  const registry = new Registry();
  let counters = new Map<string, ServerCounters>();
  const servers = (): readonly Server[] => monitor.snapshot().servers;
  const isStale = (): boolean => monitor.snapshot().stale !== undefined;
  const updateCounters = (): void => {
    counters = new Map(servers().map(({ id }) => [id, counters.get(id) ?? new ServerCounters()]));
    for (const [id, counter] of counters) counter.update(monitor.instancesOf(id));
  };
  monitor.subscribe(updateCounters);
  updateCounters();

  const addMetric = (
    Metric: typeof Gauge | typeof Counter,
    name: string,
    help: string,
    labelNames: string[],
    samples: () => readonly MetricSample[],
  ): void => {
    const collect = (): void => {
      metric.reset();
      for (const [labels, value] of samples()) metric.inc(labels, value);
    };
    const metric: Gauge | Counter = new Metric({
      name: `mcptether_${name}`,
      help,
      labelNames,
      registers: [registry],
      collect,
    });
  };
  const perServer = (value: (server: Server) => number | undefined) => (): MetricSample[] =>
    servers().flatMap((server): MetricSample[] => {
      const found = value(server);
      return found === undefined ? [] : [[labelsOf(server), found]];
    });
  const counted = ({ id }: Server, name: string): number | undefined => counters.get(id)?.counts.get(name);

  addMetric(
    Gauge,
    'instances_up',
    'Instances of the server that are running and answering. Absent while the monitor is failing.',
    SERVER_LABELS,
    perServer(({ instances }) => (isStale() ? undefined : instances.filter(({ state }) => state === 'up').length)),
  );
  addMetric(Gauge, 'connections', "Agents' connections to the server, by state.", [...SERVER_LABELS, 'state'], () =>
    servers().flatMap((server) =>
      CONNECTION_STATES.map(
        (state): MetricSample => [
          { ...labelsOf(server), state },
          server.connections.filter((connection) => connection.state === state).length,
        ],
      ),
    ),
  );
  addMetric(
    Gauge,
    'connections_mending',
    'Broken connections that are expected to mend without help.',
    SERVER_LABELS,
    perServer(({ connections }) => connections.filter(({ state, mends }) => state === 'broken' && mends).length),
  );
  addMetric(
    Gauge,
    'tools_offered',
    'Tools that the server offers. Absent until it has been listed.',
    SERVER_LABELS,
    perServer(({ tools }) => tools?.offered.length),
  );
  addMetric(
    Gauge,
    'tools_stripped',
    'Tools that a whitelist strips, and that are not left out on purpose.',
    SERVER_LABELS,
    perServer(({ tools }) => tools?.hidden.filter(({ kind }) => kind === 'whitelist').length),
  );
  addMetric(Gauge, 'findings', 'Findings that stand now.', ['rule', 'severity', ...SERVER_LABELS], () =>
    monitor.snapshot().findings.map(({ rule, severity, server: name, serverId }) => {
      const server = servers().find(({ id }) => id === serverId);
      return [{ rule, severity, ...(server ? labelsOf(server) : { server: name ?? '' }) }, 1];
    }),
  );
  addMetric(Counter, 'restarts_total', 'Restarts of the server, by cause.', [...SERVER_LABELS, 'cause'], () =>
    servers().flatMap((server) =>
      [...(counters.get(server.id)?.counts ?? [])].flatMap(([name, value]): MetricSample[] =>
        name.startsWith('restart:') ? [[{ ...labelsOf(server), cause: name.slice('restart:'.length) }, value]] : [],
      ),
    ),
  );
  addMetric(
    Counter,
    'calls_total',
    'Tool calls that a wrapper has seen to their end.',
    SERVER_LABELS,
    perServer((server) => counted(server, 'calls')),
  );
  addMetric(
    Counter,
    'calls_failed_total',
    'Tool calls that ended in an error.',
    SERVER_LABELS,
    perServer((server) => counted(server, 'failed')),
  );
  addMetric(
    Gauge,
    'calls_in_flight',
    'Tool calls that a wrapped server is working on.',
    SERVER_LABELS,
    perServer(({ instances }) =>
      instances.some(({ calls }) => calls)
        ? instances.reduce((sum, { calls }) => sum + (calls?.inFlight ?? 0), 0)
        : undefined,
    ),
  );
  addMetric(Gauge, 'monitor_failing', "1 while the monitor's own work fails or stalls, and otherwise 0.", [], () => [
    [{}, Number(isStale())],
  ]);
  addMetric(Gauge, 'last_look_timestamp_seconds', 'When the monitor last read the files and processes.', [], () => [
    [{}, (monitor.options.host.now() - (performance.now() - monitor.lastGoodPollAt)) / 1000],
  ]);

  const name = 'mcptether_call_duration_seconds';
  const values = (): { metricName: string; labels: MetricLabels; value: number }[] =>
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
  // The wrappers count the calls, and prom-client's Histogram cannot be set to ready-made counts.
  // So this registers a metric whose `get`, which the registry calls on each scrape, returns them.
  const help = 'How long tool calls to a wrapped server take.';
  const get = async (): Promise<object> => ({ name, help, type: 'histogram', values: values() });
  registry.registerMetric(Object.assign(new Gauge({ name, help, registers: [] }), { get }));
  return registry;
}
