import fc from 'fast-check';
import { expect, test } from 'vitest';
import { frameReader } from '../../src/protocol/frames.js';
import { withId } from '../../src/protocol/message.js';

const RUNS = { seed: 8, numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
const PIECES = ['"', '\\', '{', '}', '[', ']', ',', ':', ' ', '"id"', '\\"id\\":7', 'é', '😀', 'a', '1'];
const tricky = fc.string({ unit: fc.constantFrom(...PIECES) });
const value = fc.oneof(fc.jsonValue(), tricky, fc.dictionary(fc.constantFrom('id', 'method', 'result'), tricky));
const id = fc.oneof(
  fc.bigInt({ min: -(2n ** 70n), max: 2n ** 70n }).map(String),
  fc.nat().map(String),
  tricky.map((text) => JSON.stringify(text)),
);
const cuts = fc.array(fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 70_000 })), { minLength: 1 });

/** A reply with its members in any order and any spacing. `bulk` pads its result. */
const reply = (bulk = fc.constant(0)) =>
  fc
    .record({
      id,
      value,
      bulk,
      filler: fc.constantFrom('x', '\\"', '\\\\', '}', 'é'),
      extra: value,
      gap: fc.constantFrom('', ' ', '\t '),
      order: fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
    })
    .map(({ id, value, bulk, filler, extra, gap, order }) => {
      const result = `[${JSON.stringify(value)},"${filler.repeat(bulk)}",{"id":0}]`;
      const members = [
        ['jsonrpc', '"2.0"'],
        ['id', id],
        ['result', result],
        ['extra', JSON.stringify(extra)],
      ];
      const text = order.map((at) => `${gap}"${members[at][0]}"${gap}:${gap}${members[at][1]}${gap}`).join(',');
      return { id, line: `{${text}}\n` };
    });

function read(side, input, sizes, limit = 2 ** 26) {
  const frames = [];
  const lines = frameReader(
    side,
    () => limit,
    (frame) => frames.push({ ...frame, line: frame.bytes && Buffer.concat(frame.bytes).toString() }),
  );
  const bytes = Buffer.from(input);
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    lines.push(bytes.subarray(at, (at += turn < 300 ? sizes[turn % sizes.length] : 65_536)));
  }
  lines.end();
  return frames;
}

const essence = (frames) => frames.map(({ id, line }) => ({ id, line }));

test('replies of any size come out whole, with their exact ids, however the stream is cut', () => {
  const replies = fc.array(reply(fc.constantFrom(0, 0, 5000, 70_000)), { maxLength: 4 });
  const property = fc.property(replies, cuts, (replies, sizes) => {
    expect(essence(read('server', replies.map(({ line }) => line).join(''), sizes))).toEqual(essence(replies));
  });
  fc.assert(property, RUNS);
});

test('a reply is found behind any text', () => {
  const noise = fc.oneof(tricky, fc.string({ unit: 'binary' }), value.map(JSON.stringify));
  const property = fc.property(noise, reply(fc.constantFrom(0, 0, 70_000)), cuts, (noise, reply, sizes) => {
    const frames = read('server', noise + reply.line, sizes).filter(({ kind }) => kind === 'reply');
    expect(frames.map(({ id, line }) => ({ id, line: line?.trimStart() }))).toEqual(essence([reply]));
  });
  fc.assert(property, RUNS);
});

test('a reply over the limit gives up its id, and the next line is untouched', () => {
  const property = fc.property(reply(fc.integer({ min: 9000, max: 90_000 })), reply(), cuts, (large, next, sizes) => {
    const frames = read('server', large.line + next.line, sizes, 8192);
    expect(frames).toMatchObject([
      { kind: 'oversize', role: 'reply', id: large.id, size: Buffer.byteLength(large.line) },
      essence([next])[0],
    ]);
  });
  fc.assert(property, RUNS);
});

test('from damaged output, only valid JSON-RPC is ever delivered; from a client, every byte is', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(5), fc.oneof(tricky, fc.constant('\n'))), { maxLength: 4 });
  const property = fc.property(fc.array(reply(), { maxLength: 3 }), damage, cuts, (replies, damage, sizes) => {
    let text = `${replies.map(({ line }) => line).join('')}\n`;
    for (const [where, cut, added] of damage) {
      const at = where % text.length;
      text = `${text.slice(0, at)}${added}${text.slice(at + cut)}\n`;
    }
    for (const { kind, line } of read('server', text, sizes)) {
      if (kind === 'reply') expect(JSON.parse(line).jsonrpc).toBe('2.0');
    }
    const lines = read('client', text, sizes).map(({ line }) => line);
    expect(lines.join('')).toBe(Buffer.from(text).toString());
  });
  fc.assert(property, RUNS);
});

test('arbitrary bytes are never a message', () => {
  const property = fc.property(fc.uint8Array({ maxLength: 2000 }), cuts, fc.nat(500), (bytes, sizes, limit) => {
    for (const { kind } of read('server', bytes, sizes, limit)) expect(kind).toBeOneOf(['text', 'oversize']);
  });
  fc.assert(property, RUNS);
});

test('changing an id changes nothing else', () => {
  const property = fc.property(reply(), id, ({ id: before, line }, after) => {
    const changed = withId([Buffer.from(line)], after);
    expect(read('server', Buffer.concat(changed), [1000])[0].id).toBe(after);
    expect(Buffer.concat(withId(changed, before)).toString()).toBe(line);
  });
  fc.assert(property, RUNS);
});
