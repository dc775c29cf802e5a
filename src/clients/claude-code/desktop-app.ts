// A session in the Code tab of the desktop app, which runs its own copy of Claude Code.
import type { ConfigEntry } from '../../model/config-entry.js';
import type { ConfigQuery } from '../adapter.js';
import { resolve as resolveDesktop } from '../claude-desktop/resolve.js';
import { argvOf } from '../shared/command-line.js';
import { programOf } from './recognise.js';

export function isInCodeTab(query: ConfigQuery): boolean {
  return programOf(argvOf(query))?.includes('/Claude/claude-code/') === true;
}

/** The app's own servers, which it adds to such a session. The app's adapter reports what is wrong with them. */
export function appEntries(query: ConfigQuery): ConfigEntry[] {
  if (!isInCodeTab(query)) return [];
  return resolveDesktop(query)
    .entries.filter(({ state }) => state === 'active')
    .map((entry) => ({ ...entry, issues: [], fromApp: true }));
}
