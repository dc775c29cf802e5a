// Every state has a glyph and a word, so that nothing depends on colour.
import type { Registration, Server, Supervisor } from '../../model/snapshot.js';
import { GLYPHS, type Mark } from '../../model/verdict.js';
import { type Span, span } from './row.js';
import type { Style } from './theme.js';

export type Sign = { readonly glyph: string; readonly word: string; readonly style: Style };

export const MARKS: Readonly<Record<Mark, Sign>> = {
  pass: { glyph: GLYPHS.pass, word: 'passes', style: 'good' },
  error: { glyph: GLYPHS.error, word: 'error', style: 'error' },
  warning: { glyph: GLYPHS.warning, word: 'warning', style: 'warning' },
  info: { glyph: GLYPHS.info, word: 'note', style: 'accent' },
  unknown: { glyph: GLYPHS.unknown, word: 'not known', style: 'dim' },
};

export const ENTRIES: Readonly<Record<Registration['state'], Sign>> = {
  active: { glyph: '●', word: 'wins', style: 'good' },
  shadowed: { glyph: '○', word: 'shadowed', style: 'dim' },
  ignored: { glyph: '⊘', word: 'ignored', style: 'warning' },
  disabled: { glyph: '◌', word: 'disabled', style: 'dim' },
  unapproved: { glyph: '?', word: 'unapproved', style: 'accent' },
  invalid: { glyph: '✖', word: 'invalid', style: 'error' },
};

export const STATES: Readonly<Record<Server['state'], Sign>> = {
  up: { glyph: '●', word: 'up', style: 'good' },
  reachable: { glyph: '●', word: 'reachable', style: 'good' },
  starting: { glyph: '◐', word: 'starting', style: 'accent' },
  restarting: { glyph: '↻', word: 'restarting', style: 'warning' },
  orphan: { glyph: '▲', word: 'orphan', style: 'warning' },
  unresponsive: { glyph: '✖', word: 'unresponsive', style: 'error' },
  gone: { glyph: '✖', word: 'gone', style: 'error' },
  failed: { glyph: '✖', word: 'failed', style: 'error' },
  unreachable: { glyph: '✖', word: 'unreachable', style: 'error' },
  idle: { glyph: '○', word: 'idle', style: 'dim' },
  off: { glyph: '◌', word: 'off', style: 'dim' },
  unknown: { glyph: '?', word: 'unknown', style: 'dim' },
};

export const CHECKING: Sign = { glyph: '◐', word: 'checking…', style: 'accent' };

/** What a process runs under, and what an entry that starts it so is called. */
export const SUPERVISORS: Readonly<Record<Supervisor, { readonly under: string; readonly entry: string }>> = {
  mcptether: { under: 'mcptether', entry: 'wrapped' },
  'shell-loop': { under: 'sh loop', entry: 'loop' },
  systemd: { under: 'systemd', entry: 'systemd' },
  container: { under: 'container', entry: 'container' },
  other: { under: 'other', entry: 'supervised' },
  none: { under: 'nothing', entry: 'direct' },
};

export function signed({ glyph, word, style }: Sign, text = word): Span {
  return span(text ? `${glyph} ${text}` : glyph, style);
}
