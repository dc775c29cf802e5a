import type { Instance, Server } from '../../model/snapshot.js';
import { age, bytes, duration, percent, sparkline } from '../draw/figures.js';
import { STATES, SUPERVISORS, signed } from '../draw/glyphs.js';
import type { Content, Size } from '../draw/panel.js';
import { dim, type Row, span, widest } from '../draw/row.js';
import { processes } from '../pages/processes.js';
import type { Scene } from '../scene.js';
import { type Column, serverTable } from './table.js';

const NONE = [dim('-')];

/** Over every instance that has the figure. Undefined when none has. */
function total(server: Server, figure: (instance: Instance) => number | null | undefined): number | undefined {
  const known = server.instances.map(figure).filter((value) => typeof value === 'number');
  return known.length > 0 ? known.reduce((sum, value) => sum + value) : undefined;
}

function figure(title: string, width: number, of: Parameters<typeof total>[1], show: (sum: number) => Row): Column {
  const cell = (server: Server): Row => {
    const sum = total(server, of);
    return sum === undefined ? NONE : show(sum);
  };
  return { title, width, align: 'right', cell };
}

function stateOf(server: Server, now: number, width: number): Row {
  const sign = STATES[server.state];
  const since = server.since ?? (server.state === 'up' ? server.instances[0]?.startedAt : undefined);
  const extras = [
    since ? ` ${age(since, now)}` : '',
    server.instances.length > 1 ? ` ×${server.instances.length}` : '',
  ];
  const fitting = [extras.join(''), ...extras].find((text) => text && text.length + sign.word.length + 2 <= width);
  return [signed(sign), dim(fitting ?? '')];
}

/** With nothing running, what the winning entry would run under. */
function underOf({ instances, registrations }: Server): Row {
  const kinds = [...new Set(instances.map(({ supervisor }) => supervisor))];
  const [kind] = kinds;
  if (kinds.length > 1) return [span('mixed')];
  if (kind) return [span(SUPERVISORS[kind].under, kind === 'mcptether' ? 'good' : 'plain')];
  const entry = registrations.find(({ state }) => state === 'active');
  if (!entry) return NONE;
  return [dim((entry.transport ?? 'stdio') === 'stdio' ? SUPERVISORS[entry.supervisor].under : 'remote')];
}

const UNDER: Column = { title: 'under', width: 9, cell: underOf };
const CPU = figure(
  'cpu',
  4,
  ({ cpu }) => cpu,
  (sum) => [span(percent(sum))],
);
const MEMORY = figure(
  'mem',
  4,
  ({ memory }) => memory,
  (sum) => [span(bytes(sum))],
);
const RESTARTS = figure(
  '↻',
  2,
  ({ restarts }) => restarts,
  (sum) => [span(sum > 99 ? '++' : String(sum), sum > 0 ? 'warning' : 'dim')],
);
const CALLS = figure(
  'calls',
  6,
  ({ calls }) => calls?.total,
  (sum) => [span(sum > 99_999 ? `${Math.round(sum / 1000)}k` : String(sum))],
);
const BUSY = figure(
  'busy',
  4,
  ({ calls }) => calls?.inFlight,
  (sum) => [span(String(sum), sum > 0 ? 'accent' : 'dim')],
);

const LATENCY: Column = {
  title: 'median',
  width: 6,
  align: 'right',
  cell: ({ instances }) => {
    const known = instances.flatMap(({ calls }) => calls?.latencyMs ?? []);
    return known.length > 0 ? [span(duration(widest(known, (value) => value)))] : NONE;
  },
};

const HISTORY: Column = {
  title: 'load',
  width: 6,
  most: 18,
  cell: ({ instances }, width) => {
    const length = Math.min(
      width,
      widest(instances, ({ history }) => history.length),
    );
    const sums = Array.from({ length }, (_, index) =>
      instances.reduce((sum, { history }) => sum + (history.at(index - length)?.cpu ?? 0), 0),
    );
    return [span(sparkline(sums, width, 10), 'accent')];
  },
};

export function supervisionPane(scene: Scene, room: Size): Content {
  const word = widest(scene.lineup.servers, ({ state }) => STATES[state].word.length) + 2;
  const state: Column = {
    title: 'state',
    width: Math.max(word, 10),
    most: Math.max(word + 4, 11),
    cell: (server, width) => stateOf(server, scene.now, width),
  };
  const few = scene.lineup.servers.every((server) => (total(server, (instance) => instance.restarts) ?? 0) < 10);
  const restarts = few ? { ...RESTARTS, width: 1 } : RESTARTS;
  return serverTable(scene, room, {
    pane: 'supervision',
    steps: [4],
    forms: [
      [state, UNDER, CPU, MEMORY, restarts, CALLS, BUSY, LATENCY, HISTORY],
      [state, UNDER, CPU, MEMORY, restarts, LATENCY, HISTORY],
      [state, UNDER, CPU, MEMORY, restarts, HISTORY],
      [state, UNDER, CPU, MEMORY, restarts],
      [state, UNDER, MEMORY, restarts],
      [state, UNDER, restarts],
      [state, UNDER],
      [state, restarts],
      [state],
    ],
    preview: (server, { width }) => processes(scene, server, width, 'brief'),
  });
}
