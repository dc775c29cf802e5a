import type { ReactNode } from 'react';
import type { Server, Snapshot } from '../../model/snapshot.js';
import { stepMarks } from '../../model/verdict.js';
import { MARKS } from '../badges.js';
import { firstThatFits } from '../sizing/measure.js';
import { Glyph } from './badge.js';
import { Text } from './text.js';

type StepsProps = { readonly server: Server; readonly snapshot: Snapshot; readonly width: number };

/** The five steps. Where the labels do not all fit, only the failing steps keep theirs, and then only the worst. */
export function Steps({ server, snapshot, width }: StepsProps): ReactNode {
  const steps = stepMarks(server, snapshot);
  const failing = steps.filter(({ mark }) => mark === 'error' || mark === 'warning');
  const worst = failing.find(({ mark }) => mark === 'error') ?? failing[0];
  const { labelled, gap } = firstThatFits(
    [
      { labelled: steps, gap: '   ' },
      { labelled: steps, gap: '  ' },
      { labelled: steps, gap: ' ' },
      { labelled: failing, gap: ' ' },
      { labelled: worst ? [worst] : [], gap: ' ' },
      { labelled: [], gap: ' ' },
    ],
    width,
    (option) => steps.map((step) => (option.labelled.includes(step) ? `? ${step.label}` : '?')).join(option.gap),
  );

  return (
    <Text wrap="truncate">
      {steps.map((step, index) => (
        <Text key={step.step}>
          {index > 0 && gap}
          <Glyph of={MARKS[step.mark]} />
          {labelled.includes(step) && (
            <Text
              tone={step.mark === 'pass' || step.mark === 'info' ? 'plain' : MARKS[step.mark].tone}
            >{` ${step.label}`}</Text>
          )}
        </Text>
      ))}
    </Text>
  );
}
