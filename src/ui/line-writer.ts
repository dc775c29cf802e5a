// oxlint-disable no-control-regex -- this file reads and writes escape sequences
import { Writable } from 'node:stream';
import { cellsOf } from './draw/row.js';
import type { Size } from './draw/panel.js';

/** Ink switching a mode of the terminal or moving the cursor, as opposed to a frame. */
const ONLY_CONTROLS = /^(?:\x1b\[[\d;?]*[A-Za-ln-z])+$/;
const STYLES = /\x1b\[[\d;]*m/g;
/** Shown all at once, with no cursor, and with no wrapping where the terminal measures a character wider than we do. */
const BEGIN = '\x1b[?2026h\x1b[?25l\x1b[?7l';
const END = '\x1b[?7h\x1b[?2026l';

/** A serial line, or a container started without a size, reports zero. */
export function sizeOf({ columns, rows }: NodeJS.WriteStream): Size {
  return { width: columns || 80, height: rows || 24 };
}

/**
 * Takes whole frames from Ink and writes the lines that changed over the old ones, each at its own row.
 * Ink's own incremental mode erases before it draws, clears the screen on a resize, and spends a third of a frame
 * measuring box lines.
 */
export class LineWriter extends Writable {
  readonly isTTY = true;
  private frame: readonly string[] = [];
  private onScreen: readonly string[] = [];

  constructor(private readonly terminal: NodeJS.WriteStream) {
    super({ decodeStrings: false });
  }

  get columns(): number {
    return sizeOf(this.terminal).width;
  }

  get rows(): number {
    return sizeOf(this.terminal).height;
  }

  /** The terminal no longer shows what we wrote, so the next frame is written whole. */
  forget(): void {
    this.onScreen = [];
  }

  repaint(): void {
    this.forget();
    this.draw();
  }

  /** Writes past the frames. A terminal that has gone takes nothing. */
  send(text: string): void {
    if (this.terminal.writable) this.terminal.write(text);
  }

  override _write(text: string, _encoding: BufferEncoding, done: () => void): void {
    if (ONLY_CONTROLS.test(text)) {
      // 1049 is the alternate screen, which comes up blank.
      if (text.includes('?1049')) this.forget();
      this.send(text);
    } else if (text) {
      this.frame = text.split('\n');
      this.draw();
    }
    done();
  }

  private draw(): void {
    const lines = Array.from({ length: this.rows }, (_, row) => this.frame[row] ?? '');
    const changes = lines.map((line, row) => {
      if (line === this.onScreen[row]) return '';
      // After a full line the cursor is still on the last cell, and erasing would take that too.
      const erase = cellsOf(line.replace(STYLES, '')) < this.columns ? '\x1b[K' : '';
      return `\x1b[${row + 1}H${line}${erase}`;
    });
    this.onScreen = lines;
    if (changes.some(Boolean)) this.send(BEGIN + changes.join('') + END);
  }
}
