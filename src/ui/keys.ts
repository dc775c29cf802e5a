// The one table of keys. The handler, the footer, the help and the test of the manual all read it.
import type { Actions } from '../model/actions.js';
import { textOf } from './key-names.js';

/** `page` is the details, the findings or the help. `typing` is the filter's prompt. */
export type Mode = 'panes' | 'page' | 'report' | 'question' | 'typing';

export type Movement = 'down' | 'up' | 'page-down' | 'page-up' | 'top' | 'bottom';
export type ActionCommand = keyof Actions | 'allowAllProbes';
export type KeyCommand =
  | Movement
  | ActionCommand
  | 'next'
  | 'previous'
  | 'pane'
  | 'details'
  | 'findings'
  | 'filter'
  | 'client'
  | 'overview'
  | 'zoom'
  | 'routine'
  | 'sort'
  | 'reverse'
  | 'help'
  | 'back'
  | 'pick'
  | 'yes'
  | 'no'
  | 'keep'
  | 'erase'
  | 'erase-all'
  | 'repaint'
  | 'suspend'
  | 'quit';

export type Binding = {
  readonly command: KeyCommand;
  readonly keys: readonly string[];
  /** How the keys are written, where a list of them would be long. */
  readonly label?: string;
  readonly modes: readonly Mode[];
  readonly group: 'Move' | 'Look' | 'Act' | 'Answer' | 'Filter' | 'Leave';
  readonly help: string;
  /** Its words in the footer. Where the footer is short of room, the highest rank is left out first. */
  readonly hint?: readonly [words: string, rank: number];
};

const PANES = ['panes'] as const;
const BROWSING = ['panes', 'page'] as const;
const READING = ['panes', 'page', 'report', 'question'] as const;
const QUESTION = ['question'] as const;
const TYPING = ['typing'] as const;
const ALWAYS = [...READING, 'typing'] as const;

// biome-ignore format: a table reads best with one row a line
export const KEYS: readonly Binding[] = [
  { group: 'Answer', command: 'pick', keys: Array.from('123456789'), label: '1-9', modes: QUESTION, help: 'Mark a choice; Tab marks the next', hint: ['pick', 1] },
  { group: 'Answer', command: 'yes', keys: ['y'], modes: QUESTION, help: 'Answer a question: go ahead', hint: ['yes', 0] },
  { group: 'Answer', command: 'no', keys: ['n'], modes: QUESTION, help: 'Answer a question: change nothing', hint: ['no', 0] },
  { group: 'Act', command: 'restart', keys: ['r'], modes: BROWSING, help: 'Restart the server', hint: ['restart', 3] },
  { group: 'Act', command: 'recheck', keys: ['c'], modes: BROWSING, help: 'Re-check the server', hint: ['re-check', 4] },
  { group: 'Act', command: 'recheckAll', keys: ['C'], modes: BROWSING, help: 'Re-check every server' },
  { group: 'Act', command: 'allowProbes', keys: ['p'], modes: BROWSING, help: 'Allow probes while an agent runs the server', hint: ['probe', 3] },
  { group: 'Act', command: 'allowAllProbes', keys: ['P'], modes: BROWSING, help: 'Allow such probes for every server' },
  { group: 'Act', command: 'save', keys: ['s'], modes: BROWSING, help: 'Save a snapshot', hint: ['snapshot', 5] },
  { group: 'Act', command: 'fix', keys: ['f'], modes: BROWSING, help: 'Show a repair, then ask to apply it', hint: ['fix', 2] },
  { group: 'Act', command: 'protect', keys: ['w'], modes: BROWSING, help: 'Protect the rest: wrap every stdio server' },
  { group: 'Act', command: 'undo', keys: ['u'], modes: BROWSING, help: 'Take the last repair back', hint: ['undo', 10] },
  { group: 'Act', command: 'drill', keys: ['d'], modes: BROWSING, help: "Drill: test how it takes a broken transport", hint: ['drill', 9] },
  { group: 'Look', command: 'details', keys: ['Enter'], modes: BROWSING, help: 'Details of the server', hint: ['details', 1] },
  { group: 'Look', command: 'findings', keys: ['!'], modes: BROWSING, help: 'Every finding, also about whole files', hint: ['findings', 11] },
  { group: 'Look', command: 'filter', keys: ['/'], modes: PANES, help: 'Filter by name, client or project', hint: ['filter', 6] },
  { group: 'Look', command: 'client', keys: ['a'], modes: PANES, help: 'Show one client at a time, then all', hint: ['client', 7] },
  { group: 'Look', command: 'overview', keys: ['o'], modes: PANES, help: 'Switch between the overview and the panes', hint: ['overview', 2] },
  { group: 'Look', command: 'zoom', keys: ['z'], modes: PANES, help: 'Zoom the pane in or out', hint: ['zoom', 8] },
  { group: 'Look', command: 'routine', keys: ['v'], modes: PANES, help: 'Show or hide routine lines in the log' },
  { group: 'Look', command: 'sort', keys: ['>', '<'], modes: BROWSING, help: 'Sort the tools by the next or previous column', hint: ['sort', 2] },
  { group: 'Look', command: 'reverse', keys: ['i'], modes: BROWSING, help: 'Invert the order of the tools' },
  { group: 'Move', command: 'down', keys: ['j', '↓'], modes: READING, help: 'Next server, or scroll down' },
  { group: 'Move', command: 'up', keys: ['k', '↑'], modes: READING, help: 'Previous server, or scroll up' },
  { group: 'Move', command: 'page-down', keys: ['PgDn', 'Space'], modes: READING, help: 'A page down' },
  { group: 'Move', command: 'page-up', keys: ['PgUp'], modes: READING, help: 'A page up' },
  { group: 'Move', command: 'top', keys: ['g', 'Home'], modes: READING, help: 'To the top' },
  { group: 'Move', command: 'bottom', keys: ['G', 'End'], modes: READING, help: 'To the bottom' },
  { group: 'Move', command: 'next', keys: ['Tab', '→'], modes: READING, help: 'Next pane, or server in details' },
  { group: 'Move', command: 'previous', keys: ['Shift-Tab', '←'], modes: READING, help: 'Previous pane, or server in details' },
  { group: 'Move', command: 'pane', keys: Array.from('01234'), label: '0-4', modes: BROWSING, help: 'Go to that pane; 0 is the overview' },
  { group: 'Filter', command: 'keep', keys: ['Enter'], modes: TYPING, help: 'Keep the filter', hint: ['keep', 1] },
  { group: 'Filter', command: 'erase', keys: ['Backspace'], modes: TYPING, help: 'Erase a character of the filter' },
  { group: 'Filter', command: 'erase-all', keys: ['Ctrl-U'], modes: TYPING, help: 'Erase the whole filter' },
  { group: 'Leave', command: 'back', keys: ['Esc'], modes: ALWAYS, help: 'Go back, or clear the filter', hint: ['back', 0] },
  { group: 'Look', command: 'help', keys: ['?'], modes: BROWSING, help: 'Keys and symbols', hint: ['help', 0] },
  { group: 'Look', command: 'repaint', keys: ['Ctrl-L'], modes: ALWAYS, help: 'Draw the screen again' },
  { group: 'Leave', command: 'suspend', keys: ['Ctrl-Z'], modes: ALWAYS, help: 'Suspend to the shell' },
  { group: 'Leave', command: 'quit', keys: ['q', 'Ctrl-C'], modes: ALWAYS, help: 'Quit', hint: ['quit', 0] },
];

const ACTIONS: readonly ActionCommand[] = [
  'recheck',
  'recheckAll',
  'save',
  'restart',
  'drill',
  'fix',
  'protect',
  'undo',
  'allowProbes',
  'allowAllProbes',
];

export function isAction(command: KeyCommand): command is ActionCommand {
  return ACTIONS.some((action) => action === command);
}

/** An action that is absent has no key, no hint and no line in the help. */
export function bindingsFor(actions: Actions): Binding[] {
  return KEYS.filter(
    ({ command }) => !isAction(command) || actions[command === 'allowAllProbes' ? 'allowProbes' : command],
  );
}

/** The keys of the list of hosts. Each has its usual meaning, apart from these. */
const IN_LIST_OF_HOSTS: Partial<Record<KeyCommand, Partial<Binding>>> = {
  details: { modes: PANES, help: "Open the host's snapshot; Esc comes back", hint: ['open', 1] },
  filter: { help: 'Filter by host, project, server or client' },
  zoom: { help: 'Show every server, or only those in trouble', hint: ['all servers', 8] },
  down: { help: 'Next row, or scroll down' },
  up: { help: 'Previous row, or scroll up' },
  'page-down': {},
  'page-up': {},
  top: {},
  bottom: {},
  keep: {},
  erase: {},
  'erase-all': {},
  back: {},
  help: {},
  repaint: {},
  suspend: {},
  quit: {},
};

export const FLEET_KEYS: readonly Binding[] = KEYS.flatMap((binding) => {
  const changes = IN_LIST_OF_HOSTS[binding.command];
  return changes ? { ...binding, ...changes } : [];
});

/** What a key means in a mode. A letter that is typed into the filter is no command. */
export function commandIn(bindings: readonly Binding[], mode: Mode, key: string): KeyCommand | undefined {
  if (mode === 'typing' && textOf(key)) return undefined;
  return bindings.find(({ keys, modes }) => keys.includes(key) && modes.includes(mode))?.command;
}

export function labelOf({ keys, label }: Binding): string {
  return label ?? keys.join(' ');
}
