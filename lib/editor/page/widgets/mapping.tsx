import { useLayoutEffect, useState } from 'preact/hooks';
import { suggestMapping } from '../../../authoring/init/mapping';
import { stringColumn } from '../../../columns/column';
import { readFlag } from '../../../job/options/scalars';
import { escapeParameters, unescapeParameters } from '../../../job/parameters/substitution';
import type { Json } from '../../../job/yaml/tree';
import { childOf, isParameter, itemsOf, nameOf, textOf } from '../../yaml/nodes';
import { api } from '../api';
import { EditingContext, useEditing, useHeldWhileTyping } from '../editing';
import { assign, type Binding, keyOf } from '../form/binding';
import { Field } from '../form/field';
import { ListField } from '../form/list-field';
import { ColumnPicker } from './column-picker';

/** A `select` list that yields these columns. Where the source is unsure, the user chooses it. */
const selectListFor = (targets: readonly string[], sources: readonly string[]): Json[] =>
  suggestMapping(sources, targets).map(({ target, source = '', isGuess }) =>
    source === target
      ? escapeParameters(target)
      : { name: isGuess ? '' : escapeParameters(source), rename: escapeParameters(target) },
  );

/** Replaces the list with the columns of a pasted header, which the server reads as a run would. */
function HeaderMatcher({ binding }: { binding: Binding }) {
  const { apply, columns } = useEditing();
  const [header, setHeader] = useState('');
  const [answer, setAnswer] = useState<readonly string[] | Error>();

  // In an effect, so that it edits the job as it is when the answer comes.
  useLayoutEffect(() => {
    if (!answer || answer instanceof Error) return;
    const sources = columns.map(({ name }) => name);
    if (apply(assign(binding, selectListFor(answer, sources)))) setHeader('');
  }, [answer]);

  return (
    <>
      <div class="line header-matcher">
        <textarea
          aria-label="Target header"
          placeholder="Or paste the target's header"
          rows={Math.min(header.split('\n').length, 6)}
          spellcheck={false}
          data-own-undo
          value={header}
          onInput={({ currentTarget }) => {
            setHeader(currentTarget.value);
            setAnswer(undefined);
          }}
        />
        <button
          type="button"
          disabled={header.trim() === ''}
          onClick={() => api.namesInHeader(header).then(setAnswer, setAnswer)}
        >
          Match
        </button>
      </div>
      {answer instanceof Error && (
        <p class="problem" role="alert">
          {answer.message}
        </p>
      )}
    </>
  );
}

/** `selectValues.select`, as sources and their targets. */
export function Mapping({ binding }: { binding: Binding }) {
  if (useHeldWhileTyping(binding.path, isParameter(binding.node))) return <Field binding={binding} />;
  return (
    <div class="mapping">
      <ColumnPicker binding={binding} />
      {itemsOf(binding.node).length > 0 && (
        <div class="line captions">
          <span>Source</span>
          <span>Target</span>
        </div>
      )}
      <ListField binding={binding} Field={Field} beside="rename" />
      <HeaderMatcher binding={binding} />
    </div>
  );
}

/** For `remove` and `meta`, which see the columns as the step's earlier lists leave them. */
export function RemainingColumns({ binding }: { binding: Binding }) {
  const editing = useEditing();
  const entriesOf = (key: string) => itemsOf(childOf(binding.parent?.node, key));
  const selected = entriesOf('select');
  const keepsOthers = selected.length === 0 || readFlag(textOf(childOf(binding.parent?.node, 'includeUnspecified')));
  const removed = keyOf(binding) === 'meta' ? entriesOf('remove').map(nameOf) : [];
  const columns = [
    ...selected.map((entry) => stringColumn(unescapeParameters(textOf(childOf(entry, 'rename'))) || nameOf(entry))),
    ...editing.columns.filter(({ name }) => keepsOthers && !selected.some((entry) => nameOf(entry) === name)),
  ].filter(({ name }) => !removed.includes(name));
  return (
    <EditingContext.Provider value={{ ...editing, columns }}>
      <Field binding={binding} />
    </EditingContext.Provider>
  );
}
