import type { Line, Reply } from '../../model/actions.js';
import type { Host } from '../../model/host.js';
import { type Paint, withColour, withoutColour } from '../../reports/colour.js';

type StandardStreams = { readonly stdin: NodeJS.ReadStream; readonly stdout: NodeJS.WriteStream };

/** Prints a command's results, and asks the user its questions. */
export class CommandOutput {
  /** Kept as one object because Node opens `process.stdin` on first use, and most commands never need it. */
  readonly streams: StandardStreams;
  readonly paint: Paint;

  constructor(streams: StandardStreams, env: Host['env']) {
    this.streams = streams;
    this.paint = streams.stdout.isTTY && !env.NO_COLOR && env.TERM !== 'dumb' ? withColour : withoutColour;
  }

  get isInteractive(): boolean {
    return this.streams.stdin.isTTY && this.streams.stdout.isTTY;
  }

  print(lines: readonly (Line | string)[]): void {
    this.streams.stdout.write(
      lines.map((line) => `${typeof line === 'string' ? line : this.paint(line.text, line.tone)}\n`).join(''),
    );
  }

  /**
   * Prints an action's reply. If it is a question, asks it, runs the chosen answer and shows that reply in turn.
   * `yes` takes the first choice without asking. Resolves to the last reply, which is a question if the user declined.
   */
  async showReply(reply: Reply, yes: boolean): Promise<Reply> {
    if (reply.kind === 'notice') {
      this.print([reply]);
      return reply;
    }
    this.print([{ text: reply.title, tone: 'heading' }, ...reply.lines]);
    if (reply.kind === 'report') return reply;
    if (!yes && !this.isInteractive) {
      this.print(['', 'Nothing was changed. Pass --yes to go ahead.']);
      return reply;
    }
    const choice = yes ? reply.choices[0] : await this.#choose(reply.choices);
    this.print([choice ? '' : 'Nothing was changed.']);
    return choice ? this.showReply(await choice.run(), yes) : reply;
  }

  async #choose<Option extends { readonly label: string }>(choices: readonly Option[]): Promise<Option | undefined> {
    const [first] = choices;
    if (choices.length <= 1) return /^y(?:es)?$/.test(await this.#ask(`\n${first?.label}? [y/N] `)) ? first : undefined;
    this.print(['', ...choices.map(({ label }, index) => `  ${index + 1}  ${label}`)]);
    return choices[Number(await this.#ask('Which? [none] ')) - 1];
  }

  async #ask(prompt: string): Promise<string> {
    const { createInterface } = await import('node:readline');
    const terminal = createInterface({ input: this.streams.stdin, output: this.streams.stdout });
    // Ctrl-C and Ctrl-D close the prompt, which counts as "no".
    const answer = await new Promise<string>((resolve) =>
      terminal.on('close', () => resolve('')).question(prompt, resolve),
    );
    terminal.close();
    return answer.trim().toLowerCase();
  }
}
