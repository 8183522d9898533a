import type { PreviewPart } from '../../../authoring/preview/report';
import { counted, displayText } from '../display';

/** How the first part begins and ends. */
export function PartView({ part, hasProblems }: { part?: PreviewPart; hasProblems: boolean }) {
  if (!part) {
    return (
      <p class="empty">{hasProblems ? 'The part shows once the job has no problem.' : 'No part would be written.'}</p>
    );
  }
  const { rows, provisional, lines } = part;
  const marks = lines.some((line) => line.provisional)
    ? ' ~ is from the sample alone: a run may write another line.'
    : '';
  return (
    <div class="part">
      {lines.map(({ kind, text, provisional }, index) => (
        <div key={index} data-kind={kind}>
          <span class="muted">
            {provisional && '~ '}
            {kind !== 'row' && kind !== 'gap' && kind}
          </span>
          <samp>{kind === 'gap' ? '⋮' : displayText(text)}</samp>
        </div>
      ))}
      <p class="empty">
        {provisional ? 'The first part goes on past the sample.' : `The first part has ${counted(rows, 'row')}.`}
        {lines.length === 0 ? ' It has no lines of text to show.' : marks}
      </p>
    </div>
  );
}
