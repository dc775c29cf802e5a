// VS Code and Copilot CLI also read files that people write for another client.
import type { ConfigEntry, FileIssue } from '../adapter.js';
import type { Layer } from './layers.js';

/**
 * A file is judged by the client that it is for, so that merely installing a second reader raises nothing.
 * The guest still shows which of the entries it runs.
 */
export function withoutSharedFileIssues<
  T extends { readonly entries: readonly ConfigEntry[]; readonly issues: readonly FileIssue[] },
>(resolution: T, shared: readonly Layer[]): T {
  const isShared = ({ file }: { file: string }): boolean => shared.some(({ document }) => document.file === file);
  return {
    ...resolution,
    issues: resolution.issues.filter((issue) => !isShared(issue)),
    entries: resolution.entries
      .filter((entry) => !isShared(entry) || entry.state !== 'ignored')
      .map((entry) => (isShared(entry) ? { ...entry, issues: [] } : entry)),
  };
}
