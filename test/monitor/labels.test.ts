import { expect, test } from 'vitest';
import { withLabels } from '../../src/monitor/agents/labels.js';
import { socketFlags } from '../../src/os/tmux.js';

const pane = (window, index = 0) => ({ window, index, pid: 1 });

test.each([
  ['a lone agent by its project', [{}], ['shop']],
  ['a tmux window', [{ pane: pane('work:2') }], ['shop (work:2)']],
  ["the session's name before its window", [{ sessionName: 'login', pane: pane('work:2') }], ['shop (login)']],
  ['the home and the root', [{ project: '/home/me' }, { project: '/' }], ['~', '/']],
  ['a desktop app by its client', [{ client: 'cursor', servesAllFolders: true }], ['cursor']],
  [
    'two panes of a window',
    [{ pane: pane('w:1') }, { pane: pane('w:1', 1) }],
    ['shop (w:1, pane 0)', 'shop (w:1, pane 1)'],
  ],
  [
    'two sessions of one name',
    [
      { sessionName: 'a', pane: pane('w:1') },
      { sessionName: 'a', pane: pane('w:2') },
    ],
    ['shop (a, w:1)', 'shop (a, w:2)'],
  ],
  ['two clients', [{}, { client: 'codex' }], ['shop (claude-code)', 'shop (codex)']],
  [
    'by pid when nothing else differs',
    [{}, { project: '/old/shop' }, { project: '/api' }],
    ['shop (pid 1)', 'shop (pid 2)', 'api'],
  ],
  ['without control sequences or secrets', [{ sessionName: '\x1b[2Jtoken=hunter2hunter2' }], ['shop (token=•••)']],
])('labels %s', (_, agents, labels) => {
  const full = agents.map((agent, index) => ({
    client: 'claude-code',
    project: '/src/shop',
    process: { pid: index + 1 },
    ...agent,
  }));
  expect(withLabels(full, '/home/me').map(({ label }) => label)).toEqual(labels);
});

test.each([
  ['tmux', {}, '-L default'],
  ['tmux new -s a claude -L x', {}, '-L default'],
  ['tmux -2 -f conf -L mine new', {}, '-L mine'],
  ['tmux -uLmine', {}, '-L mine'],
  ['tmux -L mine -S /s/ock new', {}, '-S /s/ock'],
  ['tmux', { TMUX: '/a,b/ock,7,0' }, '-S /a,b/ock'],
  ['tmux -L other', { TMUX: '/s/ock,8,0' }, '-L other'],
])('finds the socket of `%s` with %o', (line, env, flags) => {
  expect(socketFlags({ pid: 7, argv: line.split(' ') }, env).join(' ')).toBe(flags);
});
