// The five steps and the plain-language finding for the selected server.
import { CLIENT_TITLES } from '../model/client.js';
import { shortPath } from '../model/paths.js';
import type { Finding, Server } from '../model/snapshot.js';
import { oneLine } from '../model/text.js';
import { stepMarks, verdict } from '../model/verdict.js';
import { clamp } from './draw/figures.js';
import { MARKS, signed } from './draw/glyphs.js';
import type { Size } from './draw/panel.js';
import { clip, dim, firstFitting, joined, type Row, space, span, spread, widthOf } from './draw/row.js';
import { hang, limited } from './draw/wrap.js';
import type { Scene } from './scene.js';

/** Where the labels do not all fit, only the failing steps keep theirs, and then only the first of those. */
export function stepLine(server: Server, findings: readonly Finding[], width: number): Row {
  const marks = stepMarks(server, findings);
  const failing = marks.filter(({ mark }) => mark === 'error' || mark === 'warning');
  const worst = failing.find(({ mark }) => mark === 'error') ?? failing[0];
  const line = (labelled: readonly unknown[], gap: number): Row =>
    joined(
      marks.map((step) => {
        const sign = MARKS[step.mark];
        const style = step.mark === 'pass' || step.mark === 'info' ? 'plain' : sign.style;
        return [signed(sign, ''), span(labelled.includes(step) ? ` ${step.label}` : '', style)];
      }),
      space(gap),
    );
  return firstFitting(
    [line(marks, 3), line(marks, 2), line(marks, 1), line(failing, 1), line([worst], 1), line([], 1)],
    width,
  );
}

/** The client and the project, each only when there are several. */
export function whose({ lineup, snapshot }: Scene, server: Server): string {
  const clients = lineup.clients.length > 1 ? [server.client, ...server.sharedWith].map((id) => CLIENT_TITLES[id]) : [];
  const project = lineup.severalProjects ? [shortPath(server.project, snapshot.home)] : [];
  return [clients.join(', '), ...project].filter(Boolean).join(' · ');
}

/** The message, then the fix. Where both must be cut, each keeps a part. */
function explanation(finding: Finding, width: number, height: number): Row[] {
  const sign = MARKS[finding.severity];
  const message = hang([space(1), signed(sign, ''), space(1)], [span(oneLine(finding.message, 2000))], width - 1);
  const fix = finding.fix ? hang([span(' → ', 'accent')], [span(oneLine(finding.fix, 2000))], width - 1) : [];
  const forFix =
    height < 3 && message.length > 1
      ? 0
      : Math.min(fix.length, Math.max(height - message.length, Math.floor(height / 2)));
  return [...limited(message, height - forFix, width), ...limited(fix, forFix, width)];
}

export function diagnosis(scene: Scene, { width, height }: Size): Row[] {
  const { selected, lineup } = scene;
  const filled = (rows: readonly Row[]): Row[] => Array.from({ length: height }, (_, index) => rows[index] ?? []);
  if (!selected) return filled([[dim(' No server matches. Esc shows them all.')]]);

  const findings = lineup.findingsOf(selected);
  const [worst, ...others] = findings.filter(({ severity }) => severity !== 'info');
  const name = clip([span(selected.name, 'strong')], clamp(width - 68, Math.min(14, width - 14), 40));
  const left = [space(1), ...name, space(width < 90 ? 2 : 3)];
  const steps = [...left, ...stepLine(selected, findings, width - widthOf(left) - 1)];
  const more = others.length > 0 ? `+${others.length} more` : '';
  const asides = [[whose(scene, selected), more], [more], []].map((parts) => parts.filter(Boolean).join(' · '));
  const aside = firstFitting(
    asides.map((text) => [dim(text && `  ${text} `)]),
    width - widthOf(steps),
  );
  const first = spread(steps, aside, width);
  if (worst) return filled([first, ...explanation(worst, width, height - 1)]);

  const sentence = limited(hang([space(1)], [span(verdict(selected, findings))], width - 1), height - 1, width);
  const [note] = findings;
  return filled([first, ...sentence, ...(note ? explanation(note, width, height - 1 - sentence.length) : [])]);
}

/** The worst finding that belongs to no server. A broken file has no row, and may be why a row is missing. */
export function generalFindings({ lineup }: Scene, width: number, most: number): Row[] {
  const [worst, ...others] = lineup.general.filter(({ severity }) => severity !== 'info');
  if (!worst) return [];
  const sign = MARKS[worst.severity];
  const key = [
    dim(others.length > 0 ? ` +${others.length} ` : ' '),
    span('!', 'key'),
    span(width < 60 ? ' ' : ' findings '),
  ];
  const room = width - widthOf(key);
  const text = [span(oneLine(worst.message, 2000), sign.style), span(` ${oneLine(worst.fix, 2000)}`)];
  const lines = limited(hang([space(1), signed(sign, ''), space(1)], text, room), most, room);
  return lines.map((line, index) => (index === 0 ? spread(line, key, width) : line));
}
