import { CLIENT_TITLES } from '../../model/client.js';
import type { Instance, Server } from '../../model/snapshot.js';
import { count } from '../../model/text.js';
import { age, bytes, clamp, duration, percent, sparkline } from '../draw/figures.js';
import { STATES, SUPERVISORS, signed } from '../draw/glyphs.js';
import { clip, dim, joined, type Row, space, span } from '../draw/row.js';
import { hang } from '../draw/wrap.js';
import type { Scene } from '../scene.js';

const DOT = dim(' · ');

function ownerOf({ snapshot }: Scene, { agentPid, state }: Instance): string {
  if (agentPid === null) return state === 'orphan' ? 'its agent has ended' : 'no known agent';
  const agent = snapshot.agents.find(({ pid }) => pid === agentPid);
  if (state === 'orphan') return `abandoned by agent ${agentPid}`;
  return agent
    ? `${CLIENT_TITLES[agent.client]} ${agentPid}${agent.mode === 'headless' ? ', headless' : ''}`
    : `agent ${agentPid}`;
}

function usage({ cpu, memory, history }: Instance): Row {
  const trend = (values: number[], floor: number): Row => [
    span(` ${sparkline(values, 12, floor)}`.trimEnd(), 'accent'),
  ];
  const parts = [
    cpu === null
      ? []
      : [
          dim('cpu '),
          span(percent(cpu)),
          ...trend(
            history.map((sample) => sample.cpu),
            10,
          ),
        ],
    memory === null
      ? []
      : [
          dim('memory '),
          span(bytes(memory)),
          ...trend(
            history.map((sample) => sample.memory),
            1,
          ),
        ],
  ];
  return joined(parts, space(3));
}

function callsOf({ calls }: Instance): Row {
  if (!calls) return [];
  const median = calls.latencyMs === null ? [] : [span(`median ${duration(calls.latencyMs)}`)];
  const failed = [span(`${calls.failed} failed`, calls.failed > 0 ? 'warning' : 'plain')];
  return joined([[span(count(calls.total, 'call'))], failed, [span(`${calls.inFlight} in flight`)], median], DOT);
}

/** The lines to the left of each process, found from the bottom up: a line goes on while a sibling is still to come. */
function branches(tree: Instance['tree']): string[] {
  let below: boolean[] = [];
  return tree
    .toReversed()
    .map((process) => {
      const depth = clamp(Math.floor(process.depth) || 0, 0, 8);
      const lines = Array.from({ length: depth }, (_, level) => {
        if (level === depth - 1) return below[level + 1] ? '├ ' : '└ ';
        return below[level + 1] ? '│ ' : '  ';
      });
      below = below.slice(0, depth);
      below[depth] = true;
      return lines.join('');
    })
    .reverse();
}

/** Each instance with its owner, figures and process tree. In brief, a command gets one line. */
export function processes(scene: Scene, server: Server, width: number, length: 'brief' | 'full'): Row[] {
  if (server.instances.length === 0) {
    const since = server.since ? ` for ${age(server.since, scene.now)}` : '';
    return hang([], [signed(STATES[server.state]), span(since), DOT, dim('no process')], width);
  }
  return server.instances.flatMap((instance) => {
    const { state, supervisor, unit, restarts, startedAt, outdated, tree } = instance;
    const facts = [
      [span(STATES[state].word, STATES[state].style), span(state === 'up' ? ` ${age(startedAt, scene.now)}` : '')],
      [span(ownerOf(scene, instance))],
      length === 'full' || unit ? [span(`under ${SUPERVISORS[supervisor].under}${unit ? ` (${unit})` : ''}`)] : [],
      restarts > 0 ? [span(count(restarts, 'restart'), 'warning')] : [],
      outdated ? [span('running the old entry', 'warning')] : [],
    ];
    const figures = length === 'full' ? [usage(instance), callsOf(instance)] : [callsOf(instance)];
    const lines = branches(tree);
    return [
      ...hang([signed(STATES[state], ''), space(1)], joined(facts, DOT), width),
      ...figures.flatMap((row) => (row.length > 0 ? hang([space(2)], row, width) : [])),
      ...tree.flatMap(({ pid, command }, index) => {
        const lead = [dim(`  ${lines[index] ?? ''}${pid} `)];
        return length === 'full' ? hang(lead, [span(command)], width) : [clip([...lead, span(command)], width)];
      }),
    ];
  });
}
