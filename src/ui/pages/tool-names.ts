import { groupBy } from '../../model/group-by.js';
import type { HiddenTool, Probe, Server, Tools } from '../../model/snapshot.js';
import { ago } from '../draw/figures.js';
import { CHECKING, MARKS, type Sign, signed } from '../draw/glyphs.js';
import { dim, type Row, space, span } from '../draw/row.js';
import { grid, hang } from '../draw/wrap.js';
import type { Scene } from '../scene.js';

const HIDDEN: Readonly<Record<HiddenTool['kind'], Sign>> = {
  whitelist: { ...MARKS.error, word: 'stripped by' },
  invalid: { ...MARKS.warning, word: 'dropped:' },
  filter: { ...MARKS.info, word: 'hidden by' },
  excluded: { ...MARKS.info, word: 'left out by' },
};

const PROBES: Readonly<Record<Probe['state'], Sign>> = {
  pending: { ...MARKS.unknown, word: 'not checked yet' },
  running: CHECKING,
  ok: { ...MARKS.pass, word: 'answered' },
  failed: { ...MARKS.error, word: 'check failed' },
  'needs-login': { ...MARKS.info, word: 'reachable, needs login' },
  skipped: { ...MARKS.unknown, word: 'not checked' },
};

export const SOURCES: Readonly<Record<Tools['source'], string>> = {
  live: 'the live instance',
  copy: 'a fresh copy',
  remote: 'the remote server',
};

export function probeRows({ state, at, message, cause }: Probe, now: number, width: number): Row[] {
  const sign = PROBES[state];
  const when = [at && state !== 'running' ? ago(at, now) : '', cause ?? ''].filter(Boolean).join(' · ');
  return [
    ...hang([signed(sign, ''), space(1)], [span(sign.word, sign.style), dim(when && `  ${when}`)], width),
    ...(message ? hang([space(2)], [span(message)], width) : []),
  ];
}

export function nameGrid(names: readonly string[], width: number): Row[] {
  return grid(
    names.map((name) => [span(name)]),
    width - 2,
  ).map((row) => [space(2), ...row]);
}

/** The tools, under what takes each from the model, worst first. Only about `height` lines of each group are set. */
export function toolNames({ now }: Scene, { tools, probe }: Server, room: { width: number; height: number }): Row[] {
  const { width, height } = room;
  if (!tools) return probeRows(probe, now, width);
  const group = (sign: Sign, title: string, names: readonly string[]): Row[] =>
    names.length > 0
      ? [
          ...hang([signed(sign, ''), space(1)], [span(`${names.length} ${title}`, sign.style)], width),
          ...nameGrid(names.slice(0, (height * width) / 3), width),
        ]
      : [];
  const hiddenAs = (kind: HiddenTool['kind']): Row[] => {
    const ofKind = tools.hidden.filter((tool) => tool.kind === kind);
    return [...groupBy(ofKind, ({ by }) => by)].slice(0, height).flatMap(([by, taken]) =>
      group(
        HIDDEN[kind],
        `${HIDDEN[kind].word} ${by}`,
        taken.map(({ name }) => name),
      ),
    );
  };
  const hidden = new Set(tools.hidden.map(({ name }) => name));
  const reaching = tools.offered.filter((name) => !hidden.has(name));
  const rows = [
    ...hiddenAs('whitelist'),
    ...group(MARKS.warning, 'no longer offered', tools.lost),
    ...hiddenAs('invalid'),
    ...hiddenAs('filter'),
    ...hiddenAs('excluded'),
    ...group(MARKS.pass, 'allowed', reaching),
  ];
  return rows.length > 0 ? rows : [[dim('It offers no tools.')]];
}
