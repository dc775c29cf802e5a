import type { ConfigEntry } from './config-entry.js';

/**
 * Whether a wrapped entry is one user's copy of a shared entry, as `fix --wrap --local` makes it. It stops being one
 * when the shared entry gets another command, address, variable or header.
 */
export function isWrappedCopy(wrapped: ConfigEntry, shared: ConfigEntry): boolean {
  const [own, theirs] = [wrapped.written, shared.written];
  if (wrapped.scope !== 'local' || shared.scope !== 'project' || own?.transport !== 'stdio' || !theirs) return false;
  const after = (flag: string): readonly string[] =>
    own.words.includes(flag) ? own.words.slice(own.words.indexOf(flag) + 1) : [];
  if (theirs.transport !== 'stdio') {
    const values = Object.values(own.env);
    return after('--url')[0] === theirs.url && Object.values(theirs.headers).every((value) => values.includes(value));
  }
  const hasVariables = Object.entries(theirs.env).every(([name, value]) => own.env[name] === value);
  return hasVariables && after('--').join('\0') === theirs.words.join('\0');
}
