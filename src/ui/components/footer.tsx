import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Binding } from '../keys.js';
import { partsThatFit, type Dimensions } from '../sizing/measure.js';
import { shownGrid } from '../sizing/regions.js';
import { focusedTab, modeOf, selectedServer } from '../state/selectors.js';
import type { State } from '../state/state.js';
import { Text } from './text.js';

/** The filter's prompt keeps this much of the line from the hints. */
const MIN_PROMPT_WIDTH = 22;

/** A hint is for a key that would do something here and now. */
function isUseful({ command }: Binding, state: State, terminal: Dimensions): boolean {
  const { view, list, snapshot, replies } = state;
  const mode = modeOf(state);
  const server = (view.page ?? 'details') === 'details' ? selectedServer(state) : undefined;
  switch (command) {
    case 'restart':
    case 'recheck':
    case 'fix':
    case 'drill':
      return server !== undefined;
    case 'allowProbes':
      return server?.probe.needsConsent === true;
    case 'sort':
      return view.page === 'details' && Boolean(server?.usage?.tools.length);
    case 'details':
      return server !== undefined && !view.page;
    case 'filter':
    case 'overview':
      return snapshot.servers.length > 0;
    case 'zoom':
      return snapshot.servers.length > 0 && shownGrid(state, terminal) !== undefined;
    case 'findings':
      return snapshot.findings.length > 0 && !view.page;
    case 'client':
      return list.clients.length > 1;
    case 'pick':
      return replies.dialog?.reply.kind === 'question' && replies.dialog.reply.choices.length > 1;
    case 'yes':
      return replies.dialog?.marked !== undefined;
    case 'back':
      return mode === 'panes'
        ? Boolean(view.filter || view.client || view.layout || state.isInFleet)
        : mode !== 'question';
    case 'quit':
      return mode === 'panes' || mode === 'page';
    default:
      return true;
  }
}

export type Hint = { readonly key: string; readonly words: string; readonly text: string; readonly rank: number };

/** None for a key that has no hint. `otherWords` and `otherKey` stand in for the table's. */
export function hintOf({ keys, hint }: Binding, otherWords?: string, otherKey?: string): Hint[] {
  if (!hint) return [];
  const key = otherKey ?? (keys[0] ?? '').replace('Enter', '⏎');
  const words = otherWords ?? hint[0];
  return [{ key, words, text: `${key} ${words}`, rank: hint[1] }];
}

function hintsFor(state: State, terminal: Dimensions): Hint[] {
  const mode = modeOf(state);
  const reply = state.replies.dialog?.reply;
  const inOverview = focusedTab(state, shownGrid(state, terminal) !== undefined) === 'overview';
  return state.bindings.flatMap((binding) => {
    const { command, hint, modes } = binding;
    if (!hint || !modes.includes(mode) || !isUseful(binding, state, terminal)) return [];
    const choices =
      command === 'pick' && reply?.kind === 'question' ? `1-${Math.min(9, reply.choices.length)}` : undefined;
    return hintOf(binding, command === 'overview' && inOverview ? 'panes' : undefined, choices);
  });
}

type FilterPromptProps = { readonly filter: string; readonly placeholder: string };

function FilterPrompt({ filter, placeholder }: FilterPromptProps): ReactNode {
  return (
    <Box flexGrow={1} flexBasis={0} paddingRight={1}>
      <Text wrap={filter ? 'truncate-start' : 'truncate-end'}>
        <Text tone="key">/</Text>
        {filter}
        <Text tone="accent">█</Text>
        {!filter && <Text tone="dim"> {placeholder}</Text>}
      </Text>
    </Box>
  );
}

type FooterLineProps = { readonly hints: readonly Hint[]; readonly prompt?: FilterPromptProps; readonly width: number };

export function FooterLine({ hints: all, prompt, width }: FooterLineProps): ReactNode {
  const hints = partsThatFit(all, width - 1 - (prompt ? MIN_PROMPT_WIDTH : 0), 2);
  return (
    <Box height={1} flexShrink={0} paddingLeft={1}>
      {prompt && <FilterPrompt {...prompt} />}
      <Text wrap="truncate">
        {hints.map(({ key, words }, index) => (
          <Text key={key}>
            {index > 0 && '  '}
            <Text tone="key">{key}</Text> {words}
          </Text>
        ))}
      </Text>
    </Box>
  );
}

export function Footer({ state, terminal }: { readonly state: State; readonly terminal: Dimensions }): ReactNode {
  const prompt = { filter: state.view.filter, placeholder: 'name, client or project' };
  return (
    <FooterLine
      hints={hintsFor(state, terminal)}
      prompt={modeOf(state) === 'typing' ? prompt : undefined}
      width={terminal.width}
    />
  );
}
