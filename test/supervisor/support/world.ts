// A session with nothing real around it: the test is the client, every server process, and the clock.
import { diagnose } from '../../../src/model/causes/diagnose.js';
import { serverMask } from '../../../src/supervisor/privacy.js';
import { Session } from '../../../src/supervisor/session/session.js';

export const META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': { name: 'tester', version: '1' },
};
export const HELLO = { protocolVersion: '2025-11-25', capabilities: { tools: {}, resources: {} } };
const KILLED = { signal: 'SIGKILL' };

const LIMITS = { hangTimeout: 30_000, callTimeout: 0, startTimeout: 60_000, restartWait: 30_000, maxBackoff: 30_000 };

export const lineOf = (message) =>
  typeof message === 'string' ? message : `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;

export const isOwn = ({ id }) => String(id).startsWith('mcptether-');

/** What one side has been written. `take` returns the messages since it was last called. */
function inbox() {
  let taken = 0;
  const lines = [];
  const takeLines = () => lines.slice(taken, (taken = lines.length));
  return { lines, takeLines, take: () => takeLines().map((line) => JSON.parse(line)) };
}

/** A memory that lasts from one world to the next. */
export function memoryStore() {
  const kept = new Map();
  return { kept, recall: (client) => kept.get(client), store: kept.set.bind(kept), forget: kept.delete.bind(kept) };
}

export function world({ random = () => 0, memory = undefined, ...limits } = {}) {
  const timers = new Set();
  const self = { now: 0, servers: [], spares: [], events: [], diverted: [], paused: false, finished: false };
  const client = { ...inbox(), send: (message) => session.clientData(Buffer.from(lineOf(message))) };

  const spawn = (listener) => ({
    ...inbox(),
    listener,
    startedAt: self.now,
    send: (message) => listener.data(Buffer.from(lineOf(message))),
    die(exit = KILLED) {
      this.dead = true;
      listener.ended(exit);
    },
  });
  const makeCurrent = (server) => self.servers.push((self.server = server));

  const session = new Session(
    'hub',
    { ...LIMITS, ...limits },
    {
      clock: {
        now: () => self.now,
        after(ms, run) {
          const timer = { at: self.now + ms, run };
          timers.add(timer);
          return () => timers.delete(timer);
        },
      },
      timestamp: () => self.now,
      random,
      memory,
      diagnose,
      mask: serverMask({ TOKEN: 'hunter2-secret' }, [], () => session.privateTexts),
      toClient: (bytes) => client.lines.push(Buffer.concat(bytes).toString()),
      upstream: {
        start: (listener) => makeCurrent(spawn(listener)),
        startSpare(listener) {
          const spare = spawn(listener);
          self.spares.push(spare);
          return {
            send: (bytes) => spare.lines.push(Buffer.concat(bytes).toString()),
            stop: () => (spare.stopped = 'graceful'),
            promote: () => makeCurrent(spare),
          };
        },
        noteProcesses: () => (self.trouble = undefined),
        inspect: () => self.trouble,
        send: (bytes) => !self.server.isDeaf && self.server.lines.push(Buffer.concat(bytes).toString()) > 0,
        stop: (mode) => (self.server.stopped = mode),
        get isPaused() {
          return self.paused;
        },
      },
      divert: (text) => self.diverted.push(text.toString()),
      report: (event) => self.events.push(event),
      changed() {},
      finished: () => (self.finished = true),
    },
  );

  const nextTimer = () =>
    [...timers].reduce((soonest, timer) => (soonest?.at <= timer.at ? soonest : timer), undefined);

  /** Lets time pass. `each` runs after every timer. */
  function pass(ms, each) {
    const until = self.now + ms;
    for (let timer = nextTimer(); timer?.at <= until; timer = nextTimer()) {
      timers.delete(timer);
      self.now = Math.max(self.now, timer.at);
      timer.run();
      each?.();
    }
    self.now = until;
  }

  /** The server answers whatever the wrapper has asked for itself. Returns all that it was sent. */
  function answerOwn() {
    const seen = [];
    for (let sent = self.server.take(); sent.length > 0; sent = self.server.take()) {
      seen.push(...sent);
      for (const { id, method } of sent.filter(isOwn)) {
        self.server.send({ id, result: method === 'initialize' || method === 'server/discover' ? HELLO : {} });
      }
    }
    return seen;
  }

  /** One request and its result, after which both inboxes are empty. */
  function exchange(request, result = {}) {
    client.send(request);
    answerOwn();
    self.server.send({ id: request.id, result });
    client.take();
  }

  session.start();
  return Object.assign(self, {
    session,
    client,
    pass,
    answerOwn,
    exchange,
    kinds: () => self.events.map(({ kind }) => kind),
    call: (id, params) => client.send({ id, method: 'tools/call', params: { name: 'work', ...params } }),
    cancel: (requestId) => client.send({ method: 'notifications/cancelled', params: { requestId } }),
    legacy(name = 'tester') {
      exchange({ id: 0, method: 'initialize', params: { clientInfo: { name }, capabilities: { roots: {} } } }, HELLO);
      client.send({ method: 'notifications/initialized' });
      self.server.take();
      return self;
    },
    stateless() {
      exchange({ id: 'probe', method: 'server/discover', params: { _meta: META } }, HELLO);
      return self;
    },
    /** The server answers a liveness check, and so may be judged by them. */
    checked() {
      pass(1000, answerOwn);
      return self;
    },
  });
}
