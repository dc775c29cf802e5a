// Where an administrator puts settings.
import { basename, join } from 'node:path';
import type { Files } from '../../files/files.js';
import type { FileIssue } from '../../model/config-entry.js';
import type { ConfigQuery } from '../adapter.js';
import type { ClaudePaths } from './paths.js';

/** Lowest precedence first. */
export function managedSettingsFiles(files: Files, { managedFolder }: ClaudePaths): string[] {
  const dropIns = join(managedFolder, 'managed-settings.d');
  const names = files.names(dropIns).filter((name) => name.endsWith('.json') && !name.startsWith('.'));
  return [join(managedFolder, 'managed-settings.json'), ...names.map((name) => join(dropIns, name))];
}

/** A Mac's device management installs settings as a property list, for the machine or for one user. We only say so. */
export function unreadProfiles({ host, files }: ConfigQuery): FileIssue[] {
  const folder = join(host.root, 'Library', 'Managed Preferences');
  return [folder, join(folder, host.env.USER ?? basename(host.home))]
    .map((one) => join(one, 'com.anthropic.claudecode.plist'))
    .filter((file) => files.exists(file))
    .map((file) => ({
      rule: 'config-unreadable',
      severity: 'info',
      file,
      message: 'mcptether does not read this managed profile, which may block servers or tools in Claude Code.',
      fix: 'If a server is missing there, look at the profile with plutil -p.',
    }));
}
