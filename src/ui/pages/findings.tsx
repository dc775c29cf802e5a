import type { ReactNode } from 'react';
import { bySeverity } from '../../model/rules.js';
import type { Snapshot } from '../../model/snapshot.js';
import { FindingInFull } from '../components/finding.js';
import { Page, type PagePosition } from '../components/scroll-view.js';
import { Text } from '../components/text.js';
import { ownerLabel } from '../state/selectors.js';
import type { ServerList } from '../state/server-list.js';

type FindingsPageProps = PagePosition & { readonly snapshot: Snapshot; readonly list: ServerList };

export function FindingsPage({ snapshot, list, ...page }: FindingsPageProps): ReactNode {
  const owners = new Map<string | null, string>(
    snapshot.servers.map((server) => [server.id, ownerLabel(snapshot, list, server)]),
  );
  // Those with no server come first among their equals: this page is the only place that has them in full.
  const findings = snapshot.findings.toSorted(
    (a, b) => bySeverity(a, b) || Number(owners.has(a.serverId)) - Number(owners.has(b.serverId)),
  );
  return (
    <Page {...page} title="Findings">
      {findings.length === 0 && <Text tone="dim">No findings.</Text>}
      {findings.map((finding, index) => {
        const owner = owners.get(finding.serverId);
        const subject = finding.server !== null && (
          <>
            <Text tone="strong">{finding.server}</Text>
            <Text tone="dim">{owner ? ` (${owner})  ` : '  '}</Text>
          </>
        );
        return (
          <FindingInFull key={index} snapshot={snapshot} finding={finding} subject={subject} spaceAbove={index > 0} />
        );
      })}
    </Page>
  );
}
