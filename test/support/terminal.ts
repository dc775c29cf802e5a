import { PassThrough, Writable } from 'node:stream';
import xterm from '@xterm/headless';
import { onTestFinished } from 'vitest';

/** A terminal emulator behind a pair of TTY-like streams, so that a test sees what a person would. */
export function terminal(columns = 120, rows = 36) {
  const windowOptions = { pushTitle: true, popTitle: true };
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true, convertEol: true, windowOptions });
  onTestFinished(() => emulator.dispose());
  const seen = { bells: 0, title: '', writes: [] };
  emulator.onBell(() => seen.bells++);
  emulator.onTitleChange((title) => (seen.title = title));

  const stdout = new Writable({
    decodeStrings: false,
    write(text, _encoding, done) {
      if (text) seen.writes.push(text);
      emulator.write(text);
      done();
    },
  });
  Object.assign(stdout, { isTTY: true, columns, rows });
  const stdin = Object.assign(new PassThrough(), {
    isTTY: true,
    isRaw: false,
    setRawMode: (raw) => Object.assign(stdin, { isRaw: raw }),
  });

  const line = (row) => emulator.buffer.active.getLine(emulator.buffer.active.baseY + row);
  const flushed = () => new Promise((resolve) => emulator.write('', resolve));

  /** The visible lines, once all that has been written is on the screen. */
  async function lines() {
    await flushed();
    return Array.from({ length: stdout.rows }, (_, row) =>
      line(row).translateToString(true, 0, stdout.columns).trimEnd(),
    );
  }

  return {
    stdin,
    stdout,
    emulator,
    seen,
    lines,
    text: async () => (await lines()).join('\n'),
    cell: (column, row) => line(row).getCell(column),
    type: (keys) => stdin.write(keys),
    async resize(width, height) {
      await flushed();
      emulator.resize(width, height);
      Object.assign(stdout, { columns: width, rows: height }).emit('resize');
    },
  };
}
