// Finds servers that are in the right file under the wrong key, as after pasting an example for another client, or in
// a file that the client does not read.
import type { Files } from '../../files/files.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import { isRecord, textAt, valueAt } from '../../model/record.js';
import { serversOf } from './config-file.js';
import { writtenLaunch } from './fields.js';
import { type EntryReader, type Layer, readLayerEntry } from './layers.js';

const KEYS = [
  ['mcpServers'],
  ['servers'],
  ['mcp_servers'],
  ['mcpservers'],
  ['mcp-servers'],
  ['mcp', 'servers'],
  ['mcp'],
  ['context_servers'],
  [],
];

const LAUNCH_KEYS = [
  ['command'],
  ['url'],
  ['serverUrl'],
  ['httpUrl'],
  ['command', 'path'],
  ['transport', 'command'],
  ['transport', 'url'],
];

function looksLikeServer(value: unknown): boolean {
  return Array.isArray(valueAt(value, 'command')) || LAUNCH_KEYS.some((keys) => textAt(value, ...keys) !== undefined);
}

/** Set `onlyServers` if the files hold no other settings, so that the top level is searched for servers too. */
export function misplacedEntries(
  layers: readonly Layer[],
  read: EntryReader,
  { title, onlyServers }: { readonly title: string; readonly onlyServers: boolean },
): ConfigEntry[] {
  const inFileOf = (layer: Layer): Layer[] => layers.filter(({ document }) => document.file === layer.document.file);
  const firsts = layers.filter((layer) => inFileOf(layer)[0] === layer);
  return firsts.flatMap((layer) => {
    const right = inFileOf(layer).map(({ path }) => path.join('.'));
    return KEYS.filter((path) => !right.includes(path.join('.')) && (onlyServers || path.length > 0)).flatMap((path) =>
      serversOf({ ...layer, path })
        .filter(([, value]) => looksLikeServer(value))
        .map(([name, value]): ConfigEntry => {
          const entry = readLayerEntry({ ...layer, path, rejected: false, untrusted: false }, name, value, read);
          const raw = isRecord(value) ? value : {};
          const found = path.length > 0 ? `"${path.join('.')}"` : 'the top level';
          return {
            ...entry,
            written: entry.written ?? writtenLaunch(raw, raw.command ? 'stdio' : 'http'),
            state: 'ignored',
            reason: `${title} reads servers under "${right[0]}", not ${found}`,
            issues: [],
            belongs: { scope: layer.scope, file: entry.file, path: [...layer.path, name] },
            // Do not offer to move an entry that would be invalid under the right key: it could stop the client from
            // starting.
            locked:
              entry.locked ??
              (entry.state === 'invalid' ? `${title} would refuse it there: ${entry.reason}` : undefined),
          };
        }),
    );
  });
}

type UnreadFile = {
  readonly files: Files;
  readonly read: EntryReader;
  readonly reason: string;
  /** The client's file of the same scope, if it has one. */
  readonly belongsIn?: string;
};

/** The servers under `mcpServers` in a file that guides and installers name, and that the client does not read. */
export function unreadEntries(file: string, scope: Layer['scope'], unread: UnreadFile): ConfigEntry[] {
  const { files, read, reason, belongsIn } = unread;
  const layer = { scope, document: files.json(file), path: ['mcpServers'] };
  return serversOf(layer)
    .filter(([, value]) => looksLikeServer(value))
    .map(([name, value]) => ({
      ...read(layer, name, value),
      state: 'ignored',
      reason,
      issues: [],
      ...(belongsIn
        ? { belongs: { scope, file: belongsIn, path: [...layer.path, name] } }
        : { locked: `the client has no ${scope} scope to move it to` }),
    }));
}
