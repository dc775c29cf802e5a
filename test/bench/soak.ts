// Whether anything grows: a monitor, with its screen, after a tenth of the work and after all of it.
import { readdirSync, readFileSync } from 'node:fs';
import { PassThrough, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { getHeapCodeStatistics } from 'node:v8';
import { showScreen } from '../../src/ui/show.js';
import { scratch } from '../support/scratch.js';
import { direct, register, watching } from '../support/set-up.js';
import { connectedAgent } from './measuring.js';

const PROBES = 1000;
const EVENTS_PER_PROBE = 100;

/** Starts in a millisecond, where a Node server would make this take minutes. */
const SERVER = `while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\\([^,}]*\\).*/\\1/p')
  case $line in
    *'"initialize"'*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}}';;
    *tools/list*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"tools":[{"name":"a","inputSchema":{"type":"object"}}]}}';;
  esac
done`;

/** A number in letters: the monitor merges events that differ only in their digits. */
const wordOf = (number) => String(number).replace(/\d/g, (digit) => 'abcdefghij'[digit]);

export async function measure() {
  const box = scratch();
  const agent = await connectedAgent(box, { hub: direct('hub') });
  register(box, { user: { hub: direct('hub'), quick: { command: 'sh', args: [box.write('quick.sh', SERVER)] } } });
  const { monitor, server } = await watching(box);
  const stdout = Object.assign(new Writable({ write: (_, __, done) => done() }), {
    isTTY: true,
    columns: 120,
    rows: 40,
  });
  const stdin = Object.assign(new PassThrough(), { isTTY: true, setRawMode() {}, ref() {}, unref() {} });
  const stop = new AbortController();
  const shown = showScreen({
    feed: monitor,
    actions: {},
    bell: true,
    env: {},
    now: Date.now,
    stdin,
    stdout,
    signal: stop.signal,
  });
  let events = 0;
  monitor.onEvent(() => (events += 1));

  async function work(from, to) {
    for (let probe = from; probe < to; probe++) {
      for (let event = 0; event < EVENTS_PER_PROBE; event++)
        agent.log('hub', `Failed to fetch tools: ${wordOf(probe * EVENTS_PER_PROBE + event)}`, 'error');
      const quick = monitor.servers().find(({ registered }) => registered.name === 'quick');
      await monitor.recheck(quick, true);
      await monitor.poll();
      if (server('quick').probe.state !== 'ok')
        throw new Error(`Probe ${probe} failed: ${server('quick').probe.message}`);
    }
    await delay(3000);
    globalThis.gc();
    const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').trim().split(' ');
    const heap = process.memoryUsage().heapUsed / 2 ** 20;
    const { code_and_metadata_size: machineCode, bytecode_and_metadata_size: bytecode } = getHeapCodeStatistics();
    return {
      heap,
      data: heap - (machineCode + bytecode) / 2 ** 20,
      descriptors: readdirSync('/proc/self/fd').length,
      children: children.length,
    };
  }
  const early = await work(0, PROBES / 10);
  const late = await work(PROBES / 10, PROBES);
  stop.abort();
  await shown;
  if (events < PROBES * EVENTS_PER_PROBE) throw new Error(`Only ${events} events arrived.`);
  const after = 'after 100,000 events and 1,000 probes';
  return [
    { what: `heap ${after}, beside a tenth of that`, unit: 'MiB', ours: late.heap, baseline: early.heap, target: 1.1 },
    { what: 'the same, less the code that V8 has compiled', unit: 'MiB', ours: late.data, baseline: early.data },
    { what: 'open files, likewise', unit: '', ours: late.descriptors, baseline: early.descriptors, allowance: 0 },
    { what: 'child processes, likewise', unit: '', ours: late.children, baseline: early.children, allowance: 0 },
  ];
}
