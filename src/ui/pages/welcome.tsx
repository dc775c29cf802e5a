import { Box } from 'ink';
import type { ReactNode } from 'react';
import { CLIENT_TITLES } from '../../model/client.js';
import { CONNECTORS_NOT_READ } from '../../model/connectors.js';
import { groupBy } from '../../model/group-by.js';
import type { Finding, Snapshot } from '../../model/snapshot.js';
import { FindingInFull } from '../components/finding.js';
import { inside } from '../components/panel.js';
import { BlankLine, Paragraph } from '../components/paragraph.js';
import { Page, type PagePosition } from '../components/scroll-view.js';
import { Text } from '../components/text.js';
import { fileLocation } from '../format.js';
import { widest } from '../sizing/measure.js';

type WelcomePageProps = PagePosition & { readonly snapshot: Snapshot; readonly findings: readonly Finding[] };

/** With no servers: why, if we know, then what to try, then where we looked. */
export function WelcomePage({ snapshot, findings, ...page }: WelcomePageProps): ReactNode {
  const byClient = groupBy(snapshot.files, ({ client }) => CLIENT_TITLES[client]);
  const titleWidth = widest([...byClient.keys()]) + 2;
  const sideBySide = inside(page.frame).width >= 60;
  return (
    <Page {...page} title="No MCP servers found">
      {findings.map((finding, index) => (
        <FindingInFull key={index} snapshot={snapshot} finding={finding} spaceAbove={index > 0} />
      ))}
      {findings.length > 0 && <BlankLine />}
      <Paragraph>
        Run <Text tone="key">mcptether demo</Text> to try it on a small, broken set-up. A server that you add shows up
        here by itself. {CONNECTORS_NOT_READ}
      </Paragraph>
      <BlankLine />
      {byClient.size > 0 && <Text tone="strong">Looked in</Text>}
      {[...byClient].map(([title, files]) => (
        <Box key={title} flexDirection={sideBySide ? 'row' : 'column'}>
          <Box width={titleWidth} flexShrink={0}>
            <Text tone="accent">{title}</Text>
          </Box>
          <Box flexDirection="column" flexGrow={1} flexBasis={sideBySide ? 0 : undefined}>
            {files.map(({ file, found }, index) => (
              <Paragraph key={index} lead={found ? <Text>●</Text> : <Text tone="dim">·</Text>}>
                <Text tone={found ? 'plain' : 'dim'}>{fileLocation(snapshot, file)}</Text>
                {found && <Text tone="dim">{'  found'}</Text>}
              </Paragraph>
            ))}
          </Box>
        </Box>
      ))}
    </Page>
  );
}
