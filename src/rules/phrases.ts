import { shortPath } from '../model/paths.js';
import type { Observations } from '../model/observations.js';

const NAMES_SHOWN = 20;

/** `file:line:column`, with as much of it as is known. */
export function where(
  at: { readonly file: string; readonly line?: number; readonly column?: number },
  observations: Observations,
): string {
  return [shortPath(at.file, observations.home, observations.project), at.line, at.column].filter(Boolean).join(':');
}

export function clock(time: number): string {
  const date = new Date(time);
  return [date.getHours(), date.getMinutes()].map((part) => String(part).padStart(2, '0')).join(':');
}

export function listOf(names: readonly string[], most = NAMES_SHOWN): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** A phrase as a sentence. */
export function sentence(phrase: string): string {
  return `${phrase.charAt(0).toUpperCase()}${phrase.slice(1)}${/[.!?…]$/.test(phrase) ? '' : '.'}`;
}
