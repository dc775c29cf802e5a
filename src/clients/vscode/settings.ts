// VS Code's own settings, and the profile that holds them.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Document } from '../../files/document.js';
import type { Files } from '../../files/files.js';
import { isRecord, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';

/** Highest precedence first. */
export type EditorSettings = readonly Document[];

/** The folder of the profile that a project opens with. A profile can go on using the default one's file of each kind. */
export function profileFolder({ files, project }: ConfigQuery, edition: string, kind: 'mcp' | 'settings'): string {
  const user = join(edition, 'User');
  if (!files.exists(join(user, 'profiles'))) return user;
  const state = files.json(join(user, 'globalStorage', 'storage.json')).value;
  const associations = valueAt(state, 'profileAssociations', 'workspaces');
  // VS Code escapes more characters in a URL than Node does.
  const unescaped = (url: string): string => url.replace(/%([2-7][\dA-F])/g, (escape) => decodeURIComponent(escape));
  const own = unescaped(pathToFileURL(project).href);
  const [, id] =
    Object.entries(isRecord(associations) ? associations : {}).find(([url]) => unescaped(url) === own) ?? [];
  const profiles = valueAt(state, 'userDataProfiles');
  const profile: unknown = Array.isArray(profiles)
    ? profiles.find((one) => valueAt(one, 'location') === id)
    : undefined;
  const hasOwn = profile !== undefined && valueAt(profile, 'useDefaultFlags', kind) !== true;
  return hasOwn && typeof id === 'string' ? join(user, 'profiles', id) : user;
}

/** The settings of the remote machine, which only a server has, and those of the profile. */
export function readEditorSettings(files: Files, edition: string, profile = join(edition, 'User')): EditorSettings {
  return [files.json(join(edition, 'Machine', 'settings.json')), files.json(join(profile, 'settings.json'))];
}

export function settingOf(settings: EditorSettings, key: string): unknown {
  return settings.map(({ value }) => valueAt(value, key)).find((value) => value !== undefined);
}

/** Whether entries of one name all run, instead of only the first. */
export function runsEveryEntry(settings: EditorSettings): boolean {
  return settingOf(settings, 'chat.mcp.collisionBehavior') === 'suffix';
}
