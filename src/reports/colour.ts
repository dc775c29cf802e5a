import type { Tone } from '../model/actions.js';

/** Gives text the style of a tone. */
export type Paint = (text: string, tone: Tone) => string;

const ANSI_CODES: Readonly<Record<Tone, number>> = {
  plain: 0,
  dim: 2,
  heading: 1,
  good: 32,
  warning: 33,
  error: 31,
  added: 32,
  removed: 31,
};

export const withColour: Paint = (text, tone) => (tone === 'plain' ? text : `\x1b[${ANSI_CODES[tone]}m${text}\x1b[0m`);

export const withoutColour: Paint = (text) => text;
