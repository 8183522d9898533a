import { useMemo, useRef, useState } from 'preact/hooks';
import { JobError, type OptionPath } from '../../columns/errors';
import { parseTree } from '../../job/yaml/parse-tree';
import type { TreeNode } from '../../job/yaml/tree';
import type { Opened } from '../protocol';
import { asWritten, nodeAt } from '../yaml/nodes';
import { EditRefused } from '../yaml/source';
import { type Editing, EditingContext } from './editing';
import { Outline } from './outline';
import { PreviewPane } from './preview/preview-pane';
import { SectionForm } from './section-form';
import { columnsReaching, existing, firstSection, isStep, pointAfter, stepNameOf } from './sections';
import type { Shape } from './shape';
import { SourcePane } from './source-pane';
import { StepPicker } from './step-picker';
import { TopBar } from './top-bar';
import { useAnswer } from './use-answer';
import { useJobText } from './use-job-text';

function treeOf(text: string): TreeNode | undefined {
  try {
    const { root } = parseTree(text);
    return root.kind === 'map' ? root : undefined;
  } catch (error) {
    if (error instanceof JobError) return undefined;
    throw error;
  }
}

function useLastKnown<T>(value: T | undefined): T | undefined {
  const last = useRef(value);
  last.current = value ?? last.current;
  return last.current;
}

export function App({ opened, shape }: { opened: Opened; shape: Shape }) {
  const job = useJobText(opened);
  const parsed = useMemo(() => treeOf(job.text), [job.text]);
  // While the text is no YAML, the forms hold still.
  const root = useLastKnown(parsed);

  const [chosen, choose] = useState<OptionPath>(() => firstSection(root));
  const [addingTo, addTo] = useState<OptionPath>();
  const section = existing(root, chosen);
  const { answer, isStale } = useAnswer({ text: job.text, after: pointAfter(section) });
  // An input's field that is being typed leaves no preview, just when its columns are wanted.
  const lastPreview = useLastKnown(answer.preview?.table && answer.preview);

  const editing: Editing = {
    section,
    problems: answer.problems.map((problem) => ({ ...problem, path: asWritten(root, problem.path) })),
    columns: columnsReaching(root, section, lastPreview),
    apply(...edits) {
      try {
        const text = edits.reduce((text, edit) => edit(text), job.text);
        if (!treeOf(text)) throw new EditRefused('That would break the file, as by losing an anchor. Edit the YAML.');
        job.change(text);
        return true;
      } catch (error) {
        if (!(error instanceof EditRefused)) throw error;
        job.notify({ text: error.message });
        return false;
      }
    },
    select(next) {
      choose(next);
      addTo(undefined);
    },
  };

  return (
    <EditingContext.Provider value={editing}>
      <TopBar path={opened.path} job={job} />
      <main>
        <nav class="outline" aria-label="Job" inert={!parsed}>
          <Outline root={root} addTo={addTo} />
        </nav>
        <section class="form" aria-label="Options" inert={!parsed}>
          {addingTo ? (
            <StepPicker root={root} list={addingTo} shape={shape.child('steps').child()} />
          ) : (
            <SectionForm
              key={JSON.stringify([section, isStep(section) && stepNameOf(nodeAt(root, section))])}
              root={root}
              shape={shape}
            />
          )}
        </section>
        <SourcePane text={job.text} change={job.change} />
        <PreviewPane root={root} answer={answer} isStale={isStale} />
      </main>
    </EditingContext.Provider>
  );
}
