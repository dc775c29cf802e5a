import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HELLO, isOwn, lineOf, META, memoryStore, world } from './support/world.js';

const TAG = 'io.modelcontextprotocol/subscriptionId';
const REMEMBERED = ['initialize', 'server/discover', 'tools/list'];
const pick = fc.nat(50);
const step = (weight, kind, fields = {}) => ({ weight, arbitrary: fc.record({ kind: fc.constant(kind), ...fields }) });
const method = fc.constantFrom('tools/call', 'tools/call', 'tools/list', 'resources/read', 'odd/one', 'listen');

const steps = fc.array(
  fc.oneof(
    step(8, 'request', { method }),
    step(2, 'cancel', { pick }),
    step(8, 'clientFlush', { bytes: fc.integer({ min: 1, max: 900 }) }),
    step(8, 'serverRead'),
    step(6, 'serverAnswer', { pick, fault: fc.constantFrom('', '', '', 'twice', 'noise', 'error') }),
    step(8, 'serverFlush', { bytes: fc.integer({ min: 1, max: 600 }) }),
    step(1, 'serverAsk'),
    step(1, 'clientAnswer', { pick }),
    step(4, 'calm'),
    step(1, 'failing'),
    step(1, 'breakPipe'),
    step(3, 'crash', { exit: fc.constantFrom({ signal: 'SIGKILL' }, { code: 0 }, { error: 'spawn x ENOENT' }) }),
    step(1, 'restart'),
    step(1, 'bloat'),
    step(2, 'save'),
    step(3, 'spareStarts', {
      outcome: fc.constantFrom('answers', 'answers', 'SyntaxError: oops', 'Error: listen EADDRINUSE'),
    }),
    step(1, 'monitorLists'),
    step(4, 'wait', { ms: fc.constantFrom(1, 100, 300, 1500, 4000, 45_000) }),
  ),
  { maxLength: 150, size: 'max' },
);

/** Plays a careful client and strict servers, whose bytes are in transit until a step moves them. */
function play({ era, callTimeout, idleTimeout, start, steps, leaves }, memory) {
  const w = world({ callTimeout, idleTimeout, memory, [start]: true });
  // While a lazy wrapper has started nothing, the steps of the server come to nothing.
  w.server ??= { dead: true, take: () => [] };
  const sent = new Map();
  const cancelled = new Set();
  const answers = new Map();
  const runs = new Map();
  const asked = [];
  const restarts = [];
  let toWrapper = Buffer.alloc(0);
  let greeting;
  let isGreeted = false;

  const say = (message) => (toWrapper = Buffer.concat([toWrapper, Buffer.from(lineOf(message))]));
  const state = () => (w.server.state ??= { out: Buffer.alloc(0), open: [], asks: 0, replies: new Map() });
  const emit = (message) => (state().out = Buffer.concat([state().out, Buffer.from(lineOf(message))]));

  function request(method) {
    const id = sent.size % 2 ? sent.size : `é${sent.size}`;
    sent.set(id, method);
    const listens =
      method === 'subscriptions/listen' && sent.size % 3 ? { notifications: { toolsListChanged: true } } : {};
    say({ id, method, params: era === 'stateless' ? { ...listens, _meta: META } : {} });
    return id;
  }

  function clientReads() {
    for (const message of w.client.take()) {
      if (message.method === 'roots/list') {
        expect(asked.map(({ id }) => id)).not.toContain(message.id);
        asked.push(message);
      }
      if (message.method?.endsWith('acknowledged')) {
        const id = message.params._meta[TAG];
        expect(runs.has(`ack ${id}`)).toBe(false);
        runs.set(`ack ${id}`, 1);
      }
      if (message.method) continue;
      expect([...sent.keys()]).toContain(message.id);
      answers.set(message.id, (answers.get(message.id) ?? 0) + 1);
      if (message.result?.to !== undefined && !REMEMBERED.includes(sent.get(message.id))) {
        expect(message.result.to).toBe(message.id);
      }
      if (/was not run/.test(message.error?.message) && sent.get(message.id) === 'tools/call') {
        runs.set(message.id, (runs.get(message.id) ?? 0) + 1);
      }
      if (message.id !== greeting) continue;
      isGreeted = 'result' in message;
      if (!isGreeted) greeting = undefined;
      else if (era === 'legacy') say({ method: 'notifications/initialized' });
    }
    greeting ??= request(era === 'legacy' ? 'initialize' : 'server/discover');
  }

  const act = {
    request: ({ method }) => isGreeted && request(method === 'listen' ? 'subscriptions/listen' : method),
    cancel({ pick }) {
      const id = [...sent.keys()].at(-1 - (pick % 4));
      if (id === undefined || id === greeting) return;
      cancelled.add(id);
      say({ method: 'notifications/cancelled', params: { requestId: id } });
    },
    clientFlush({ bytes }) {
      w.session.clientData(toWrapper.subarray(0, bytes));
      toWrapper = toWrapper.subarray(bytes);
    },
    clientAnswer({ pick }) {
      const { id, params } = asked[pick % asked.length] ?? {};
      if (id !== undefined) say({ id, result: params });
    },
    serverRead() {
      if (w.server.dead) return;
      for (const message of w.server.take()) {
        const { id, method } = message;
        if (!method) expect(message.result).toEqual({ server: w.servers.length, id });
        if (method === 'notifications/initialized') {
          expect(state().initialized).toBeUndefined();
          state().initialized = true;
        }
        if (id === undefined || !method) continue;
        if (era === 'legacy' && method !== 'initialize' && !isOwn(message)) expect(state().initialized).toBe(true);
        if (method === 'tools/call' || method === 'odd/one') runs.set(id, (runs.get(id) ?? 0) + 1);
        if (method !== 'subscriptions/listen') state().open.push(message);
        else {
          emit({ method: 'notifications/subscriptions/acknowledged', params: { _meta: { [TAG]: id } } });
          state().replies.set(id, message);
        }
      }
    },
    serverAnswer({ pick, fault }) {
      const [{ id } = {}] = state().open.splice(pick % state().open.length, 1);
      if (id === undefined) return;
      const reply =
        fault === 'error'
          ? { id, error: { message: 'no' } }
          : { id, result: { ...HELLO, tools: [{ name: 'work' }], to: id } };
      if (fault === 'noise') emit('{"log": "☃ ');
      emit(reply);
      if (fault === 'twice') emit(reply);
    },
    serverAsk() {
      const id = state().asks++;
      emit({ id, method: 'roots/list', params: { server: w.servers.length, id } });
    },
    serverFlush({ bytes }) {
      const { out } = state();
      state().out = out.subarray(bytes);
      if (!w.server.dead) w.server.listener.data(out.subarray(0, bytes));
    },
    failing: () => !w.server.dead && ((w.server.stopped ??= 'by itself'), w.server.listener.failing()),
    breakPipe: () => Object.assign(w.server, { isDeaf: true, stopped: 'by itself' }),
    crash({ exit }) {
      // It may have read anything that it was sent.
      act.serverRead();
      if (!w.server.dead) w.server.die(exit);
    },
    restart() {
      const results = [];
      restarts.push(results);
      w.session.restart((result) => results.push(result));
    },
    bloat: () => w.session.overMemoryLimit(2, 1),
    save: () => (w.session.fileChanged('server.js'), w.pass(200)),
    spareStarts({ outcome }) {
      const spare = w.spares.at(-1);
      if (!spare || spare.dead || w.servers.includes(spare)) return;
      if (outcome !== 'answers') return spare.die({ code: 1, stderr: outcome });
      for (const { id } of spare.take()) spare.send({ id, result: HELLO });
    },
    monitorLists() {
      const [wasAsleep, started] = [w.session.isAsleep, w.servers.length];
      const results = [];
      w.session.listTools(1000, (listing) => results.push(listing.kind));
      if (wasAsleep) expect([results, w.servers.length]).toEqual([['listed'], started]);
    },
    wait: ({ ms }) => w.pass(ms),
    /** Everything in transit arrives, and the server does all its work. */
    calm() {
      for (let round = 0; round < 4; round++) {
        if (w.server.stopped) act.crash({ exit: { code: 0 } });
        act.clientFlush({ bytes: 1e9 });
        act.serverRead();
        while (state().open.length > 0) act.serverAnswer({ pick: 0 });
        act.serverFlush({ bytes: 1e9 });
        clientReads();
      }
    },
  };

  for (const step of steps) {
    clientReads();
    act[step.kind](step);
  }
  if (leaves) {
    clientReads();
    act.clientFlush({ bytes: 1e9 });
    const lastGreeting = greeting;
    w.session.clientLeft();
    act.crash({ exit: { code: 0 } });
    clientReads();
    if (greeting !== lastGreeting) sent.delete(greeting);
    expect(w.finished).toBe(true);
  } else {
    for (let round = 0; round < 12; round++) {
      act.calm();
      w.pass(5000);
    }
    const last = request('tools/call');
    act.calm();
    // A server that was asleep is given a moment to apply the client's roots.
    w.pass(100);
    act.calm();
    expect([runs.get(last), answers.get(last), w.session.state]).toEqual([1, 1, 'up']);
  }

  for (const [id, method] of sent) {
    const isOpenListen = method === 'subscriptions/listen' && !leaves && !answers.has(id) && !cancelled.has(id);
    if (isOpenListen) expect(state().replies.has(id)).toBe(true);
    else expect(answers.get(id) ?? 0).toBeOneOf(cancelled.has(id) ? [0, 1] : [1]);
  }
  expect([...runs].filter(([, times]) => times > 1)).toEqual([]);
  expect(restarts.filter((results) => results.length !== 1)).toEqual([]);
  expect(w.session.status.calls.inFlight).toBe(0);
  if (leaves) expect(w.spares.filter((spare) => !spare.dead && !spare.stopped)).toEqual([]);
}

test.each(['legacy', 'stateless'])(
  'in the %s era, every request gets one answer and no call runs twice',
  (era) => {
    const story = fc.record({
      era: fc.constant(era),
      callTimeout: fc.constantFrom(0, 3000),
      idleTimeout: fc.constantFrom(0, 0, 1000),
      start: fc.constantFrom('normal', 'normal', 'fastStart', 'lazy'),
      steps,
      leaves: fc.boolean(),
    });
    const firstSession = [{ kind: 'calm' }, { kind: 'request', method: 'tools/list' }, { kind: 'calm' }];
    const playAfterFirst = (told) => {
      const memory = told.start === 'normal' ? undefined : memoryStore();
      if (memory) play({ ...told, steps: firstSession, leaves: true }, memory);
      if (memory) expect(memory.kept.size).toBe(1);
      play(told, memory);
    };
    fc.assert(fc.property(story, playAfterFirst), { seed: 3, numRuns: Number(process.env.FUZZ_RUNS ?? 250) });
  },
  3_600_000,
);
