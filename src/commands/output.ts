// Printing for a person, and asking one.
import type { Line, Reply, Tone } from '../model/actions.js';

const COLOURS: Readonly<Record<Tone, number>> = {
  plain: 0,
  dim: 2,
  heading: 1,
  good: 32,
  warning: 33,
  error: 31,
  added: 32,
  removed: 31,
};

export function paint(text: string, tone: Tone): string {
  const coloured = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return coloured && tone !== 'plain' ? `\x1b[${COLOURS[tone]}m${text}\x1b[0m` : text;
}

export function print(lines: readonly (Line | string)[]): void {
  process.stdout.write(
    lines.map((line) => `${typeof line === 'string' ? line : paint(line.text, line.tone)}\n`).join(''),
  );
}

export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

async function ask(prompt: string): Promise<string> {
  const { createInterface } = await import('node:readline');
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  // Ctrl-C and Ctrl-D close it, which is a no.
  const answer = await new Promise<string>((resolve) =>
    terminal.on('close', () => resolve('')).question(prompt, resolve),
  );
  terminal.close();
  return answer.trim().toLowerCase();
}

/** Prints a reply and sees each question through. Resolves to the last reply: a question, if it was not answered yes. */
export async function converse(reply: Reply, yes: boolean): Promise<Reply> {
  if (reply.kind === 'notice') {
    print([reply]);
    return reply;
  }
  print([{ text: reply.title, tone: 'heading' }, ...reply.lines]);
  if (reply.kind === 'report') return reply;
  let [choice] = reply.choices;
  if (!yes && !hasTerminal()) {
    print(['', 'Nothing was changed. Pass --yes to go ahead.']);
    return reply;
  }
  if (!yes && reply.choices.length > 1) {
    print(['', ...reply.choices.map(({ label }, index) => `  ${index + 1}  ${label}`)]);
    choice = reply.choices[Number(await ask('Which? [none] ')) - 1];
  } else if (!yes && !/^y(?:es)?$/.test(await ask(`\n${choice?.label}? [y/N] `))) choice = undefined;
  print([choice ? '' : 'Nothing was changed.']);
  return choice ? converse(await choice.run(), yes) : reply;
}
