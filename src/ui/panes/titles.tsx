import type { ReactNode } from 'react';
import { Text } from '../components/text.js';
import { firstThatFits } from '../sizing/measure.js';
import { TAB_NAMES, type TabName } from '../state/state.js';

const TITLES: Readonly<Record<TabName, string>> = {
  overview: 'Overview',
  scopes: 'Scopes',
  supervision: 'Supervision',
  tools: 'Tools',
  log: 'Transport log',
};

type TitleProps = { readonly tab: TabName; readonly focused: boolean; readonly words?: string };

export function PaneTitle({ tab, focused, words = TITLES[tab] }: TitleProps): ReactNode {
  return (
    <Text tone={focused ? 'heading' : 'plain'}>
      <Text tone={focused ? 'plain' : 'dim'}>{TAB_NAMES.indexOf(tab)}</Text>
      {words && ` ${words}`}
    </Text>
  );
}

/** The open tab is in brackets, so that it shows without colour. In a narrow terminal it alone keeps its name. */
export function Tabs({ open, width }: { readonly open: TabName; readonly width: number }): ReactNode {
  const shorter = { ...TITLES, log: 'Log' };
  const { wordsOf, gap } = firstThatFits<{ wordsOf: (tab: TabName) => string; gap: string }>(
    [
      { wordsOf: (tab) => TITLES[tab], gap: '  ' },
      { wordsOf: (tab) => shorter[tab], gap: ' ' },
      { wordsOf: (tab) => (tab === open ? shorter[tab] : ''), gap: ' ' },
    ],
    width,
    (option) => `[]${TAB_NAMES.map((tab) => `0 ${option.wordsOf(tab)}`).join(option.gap)}`,
  );
  return TAB_NAMES.map((tab, index) => (
    <Text key={tab} tone={tab === open ? 'heading' : 'plain'}>
      {index > 0 && gap}
      {tab === open && '['}
      <PaneTitle tab={tab} focused={tab === open} words={wordsOf(tab)} />
      {tab === open && ']'}
    </Text>
  ));
}
