// Every state has a glyph and a word, so that nothing depends on colour.
import type { Registration, Server, Supervisor } from '../model/snapshot.js';
import { GLYPHS, isAsleep, type Mark } from '../model/verdict.js';
import type { TextTone } from './theme.js';
import { withFallback } from '../model/with-fallback.js';

export type Badge = { readonly glyph: string; readonly word: string; readonly tone: TextTone };

export const MARKS: Readonly<Record<Mark, Badge>> = {
  pass: { glyph: GLYPHS.pass, word: 'passes', tone: 'good' },
  error: { glyph: GLYPHS.error, word: 'error', tone: 'error' },
  warning: { glyph: GLYPHS.warning, word: 'warning', tone: 'warning' },
  info: { glyph: GLYPHS.info, word: 'info', tone: 'accent' },
  unknown: { glyph: GLYPHS.unknown, word: 'not known', tone: 'dim' },
  none: { glyph: GLYPHS.none, word: 'none', tone: 'dim' },
};

export function unknownBadge(word: string): Badge {
  return { ...MARKS.unknown, word };
}

export const ENTRIES: Readonly<Record<Registration['state'], Badge>> = withFallback(
  {
    active: { glyph: '●', word: 'wins', tone: 'good' },
    shadowed: { glyph: '○', word: 'shadowed', tone: 'dim' },
    ignored: { glyph: '⊘', word: 'ignored', tone: 'warning' },
    disabled: { glyph: '◌', word: 'disabled', tone: 'dim' },
    unapproved: { glyph: '?', word: 'unapproved', tone: 'accent' },
    invalid: { glyph: '✖', word: 'invalid', tone: 'error' },
  },
  unknownBadge,
);

export const STATES: Readonly<Record<Server['state'], Badge>> = withFallback(
  {
    up: { glyph: '●', word: 'up', tone: 'good' },
    reachable: { glyph: '●', word: 'reachable', tone: 'good' },
    starting: { glyph: '◐', word: 'starting', tone: 'accent' },
    restarting: { glyph: '↻', word: 'restarting', tone: 'warning' },
    orphan: { glyph: '▲', word: 'orphan', tone: 'warning' },
    unresponsive: { glyph: '✖', word: 'unresponsive', tone: 'error' },
    gone: { glyph: '✖', word: 'gone', tone: 'error' },
    failed: { glyph: '✖', word: 'failed', tone: 'error' },
    unreachable: { glyph: '✖', word: 'unreachable', tone: 'error' },
    idle: { glyph: '○', word: 'idle', tone: 'dim' },
    off: { glyph: '◌', word: 'off', tone: 'dim' },
    unknown: { glyph: '?', word: 'unknown', tone: 'dim' },
  },
  unknownBadge,
);

export const ASLEEP: Badge = { glyph: '☾', word: 'asleep', tone: 'good' };

export function stateBadge(server: Server): Badge {
  return isAsleep(server) ? ASLEEP : STATES[server.state];
}

export const CHECKING: Badge = { glyph: '◐', word: 'checking…', tone: 'accent' };

/** What each supervisor is called, and the word for a registration that starts its server under it. */
export const SUPERVISORS: Readonly<Record<Supervisor, { readonly name: string; readonly entry: string }>> =
  withFallback(
    {
      mcptether: { name: 'mcptether', entry: 'wrapped' },
      'shell-loop': { name: 'shell loop', entry: 'loop' },
      systemd: { name: 'systemd', entry: 'systemd' },
      launchd: { name: 'launchd', entry: 'launchd' },
      container: { name: 'container', entry: 'container' },
      other: { name: 'other', entry: 'supervised' },
      none: { name: 'none', entry: 'direct' },
    },
    (name) => ({ name, entry: name }),
  );
