import { CHECKING, MARKS } from './draw/glyphs.js';
import type { Scroll, Size } from './draw/panel.js';
import { clip, clipPath, dim, joined, type Row, space, span, spread, widthOf } from './draw/row.js';
import { limited, paragraph } from './draw/wrap.js';
import type { Binding } from './keys.js';
import { modeOf, type Scene } from './scene.js';

const NOTICE_MARKS = new Map([
  ['good', MARKS.pass],
  ['warning', MARKS.warning],
  ['error', MARKS.error],
]);

/** What is under way, and what the last action said. A notice wraps, so that a long path can be read whole. */
export function notices({ talk: { notice, underWay } }: Scene, { width, height }: Size): Row[] {
  const mark = notice && NOTICE_MARKS.get(notice.tone);
  const text = notice && (mark ? `${mark.glyph} ${notice.text}` : notice.text);
  const said = notice && text ? paragraph(text, notice.tone, width - 1, [space(1)]) : [];
  const doing =
    underWay.length > 0 ? [clip([span(` ${CHECKING.glyph} ${underWay.join('… ')}…`, 'accent')], width)] : [];
  return limited([...said, ...doing], height, width);
}

/** A hint is for a key that would do something here and now. */
function isUseful({ command }: Binding, scene: Scene, scroll: Scroll): boolean {
  const { view, lineup, selected, snapshot, talk } = scene;
  const mode = modeOf(scene);
  const onServer = selected !== undefined && (view.page ?? 'details') === 'details';
  switch (command) {
    case 'restart':
    case 'recheck':
    case 'fix':
    case 'drill':
      return onServer;
    case 'details':
      return onServer && !view.page;
    case 'filter':
    case 'zoom':
      return snapshot.servers.length > 0;
    case 'findings':
      return snapshot.findings.length > 0 && !view.page;
    case 'client':
      return lineup.clients.length > 1;
    case 'down':
      return scroll.last > 0 && (mode !== 'panes' || view.pane === 'log' || snapshot.servers.length === 0);
    case 'pick':
      return talk.sheet?.reply.kind === 'question' && talk.sheet.reply.choices.length > 1;
    case 'yes':
      return talk.sheet?.marked !== undefined;
    case 'back':
      return mode === 'panes' ? Boolean(view.filter || view.client || view.zoomed) : mode !== 'question';
    case 'quit':
      return mode === 'panes' || mode === 'page';
    default:
      return true;
  }
}

function keyOf({ command, keys, label }: Binding, { talk: { sheet } }: Scene): string {
  if (command === 'pick' && sheet?.reply.kind === 'question') return `1-${Math.min(9, sheet.reply.choices.length)}`;
  return command === 'down' ? '↑↓' : (label ?? keys[0] ?? '').replace('Enter', '⏎');
}

function hints(scene: Scene, width: number, scroll: Scroll): Row {
  const mode = modeOf(scene);
  const all = scene.bindings.flatMap((binding) =>
    binding.hint && binding.modes.includes(mode) && isUseful(binding, scene, scroll)
      ? [{ rank: binding.hint[1], row: [span(keyOf(binding, scene), 'key'), span(` ${binding.hint[0]}`)] }]
      : [],
  );
  const kept = new Set<(typeof all)[number]>();
  let used = -2;
  for (const hint of all.toSorted((a, b) => a.rank - b.rank)) {
    used += widthOf(hint.row) + 2;
    if (used <= width) kept.add(hint);
  }
  return joined(
    all.filter((hint) => kept.has(hint)).map(({ row }) => row),
    space(2),
  );
}

export function footer(scene: Scene, width: number, scroll: Scroll): Row {
  if (modeOf(scene) !== 'typing') return [space(1), ...hints(scene, width - 1, scroll)];
  const { filter } = scene.view;
  const keys = [...hints(scene, width - 22, scroll), space(1)];
  const typed = span(clipPath(filter, width - widthOf(keys) - 4));
  const prompt = [span(' /', 'key'), typed, span('█', 'accent'), dim(filter ? '' : ' name, client or project')];
  return spread(prompt, [space(1), ...keys], width);
}
