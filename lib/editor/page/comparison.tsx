// Two versions of the job side by side, for when the file has changed on disk.
import { diffLines } from 'diff';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { counted } from './display';
import type { Draft, JobText } from './use-job-text';

interface Hunk {
  readonly isChanged: boolean;
  readonly sides: [left: string, right: string];
}

/** Past this many changed lines, the comparison would be slow, and the whole text is marked. */
const MAX_CHANGED_LINES = 2000;

function hunksOf(left: string, right: string): Hunk[] {
  const changes = diffLines(left, right, { stripTrailingCr: true, maxEditLength: MAX_CHANGED_LINES });
  if (!changes) return [{ isChanged: true, sides: [left, right] }];
  const hunks: Hunk[] = [];
  for (const { value, added, removed } of changes) {
    const last = hunks.at(-1);
    if (added && last?.isChanged) last.sides[1] += value;
    else if (removed && last?.isChanged) last.sides[0] += value;
    else hunks.push({ isChanged: added || removed, sides: [added ? '' : value, removed ? '' : value] });
  }
  return hunks;
}

interface Props {
  title: string;
  help: string;
  left: { title: string; text: string; action?: ComponentChildren };
  right: Props['left'];
  onClose(): void;
}

function SideBySide({ title, help, left, right, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const hunks = useMemo(() => hunksOf(left.text, right.text), [left.text, right.text]);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const shown = dialog.current;
    shown?.showModal();
    shown?.querySelector('[data-changed=true]')?.scrollIntoView({ block: 'center' });
    return () => {
      shown?.close();
      opener?.focus();
    };
  }, []);

  return (
    <dialog class="comparison" ref={dialog} aria-label={title} onCancel={onClose}>
      <div class="heading">
        <h2>{title}</h2>
        <button type="button" class="quiet" onClick={onClose}>
          Go on editing
        </button>
      </div>
      <p class="help">
        <strong>{counted(hunks.filter(({ isChanged }) => isChanged).length, 'difference')}.</strong> {help}
      </p>
      <div class="sides scroll">
        {[left, right].map((side, at) => (
          <section key={side.title} aria-label={side.title}>
            <h3>
              {side.title}
              {side.action}
            </h3>
            {hunks.map(({ isChanged, sides }, index) => (
              <pre key={index} data-changed={isChanged}>
                {sides[at]}
              </pre>
            ))}
          </section>
        ))}
      </div>
    </dialog>
  );
}

const Action = ({ label, onClick }: { label: string; onClick(): void }) => (
  <button type="button" onClick={onClick}>
    {label}
  </button>
);

/** Asks which version to keep. */
export function Conflict({ job: { conflict, text } }: { job: JobText }) {
  if (!conflict) return null;
  return (
    <SideBySide
      key={conflict.onDisk}
      title="Not saved: the file has changed on disk"
      help="Which version do you keep? Overwriting loses the one on disk. If you take that one, yours is set aside, to copy from."
      left={{
        title: 'Yours',
        text,
        action: <Action label="Overwrite the file with mine" onClick={conflict.overwrite} />,
      }}
      right={{
        title: 'On disk',
        text: conflict.onDisk,
        action: <Action label="Take this one" onClick={conflict.takeDisks} />,
      }}
      onClose={conflict.cancel}
    />
  );
}

/** Stays until the user's version is saved or discarded. */
export function SetAside({ job, draft }: { job: JobText; draft: Draft }) {
  const [isShown, show] = useState(false);
  return (
    <>
      <p class="banner warning">
        Your version is set aside, and is not saved.
        <Action label="Compare" onClick={() => show(true)} />
        <Action label="Discard mine" onClick={() => job.discard(draft)} />
      </p>
      {isShown && (
        <SideBySide
          title="Your version is set aside"
          help="Copy from it what you need. Undo goes back to it."
          left={{ title: 'Set aside', text: draft.text }}
          right={{ title: 'In the editor', text: job.text }}
          onClose={() => show(false)}
        />
      )}
    </>
  );
}
