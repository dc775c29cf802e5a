// Where Gemini CLI keeps its files.
import { join } from 'node:path';
import type { Host } from '../../model/host.js';
import type { FamilyMember } from '../shared/gemini-family.js';
import { override } from '../shared/user-folders.js';

export function userFile(host: Host, ...path: readonly string[]): string {
  return join(override(host, 'GEMINI_CLI_HOME') ?? host.home, '.gemini', ...path);
}

export const GEMINI: FamilyMember = {
  id: 'gemini-cli',
  name: 'gemini',
  prefix: 'GEMINI_CLI',
  userFolder: userFile,
  systemFolder: { linux: 'gemini-cli', macos: 'GeminiCli' },
  consequence: 'Gemini CLI does not start with it.',
};
