// VS Code and Copilot CLI also read files that people write for another client.
import type { ConfigEntry, FileIssue } from '../../model/config-entry.js';
import type { Layer } from './layers.js';

/**
 * Drops this client's issues and ignored entries for the `shared` files. The client that such a file was written for
 * reports on it, so installing a second client raises no new finding. The entries that this client runs are kept.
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
