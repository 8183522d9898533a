import { useLayoutEffect, useState } from 'preact/hooks';
import type { OptionPath } from '../../columns/errors';
import type { Edit } from '../yaml/edits';
import type { Editing } from './editing';

interface Typing {
  readonly control: HTMLElement;
  readonly path: OptionPath;
  /** The job's text before the first key, and the edits that fit that text. */
  readonly before: string;
  readonly editFor: (value: string) => Edit;
  readonly after: string;
  readonly hasFocus: boolean;
}

/**
 * Each key in a control edits the text as it was before the first, until something else changes it. So a value on the
 * way leaves no trace: an option that was emptied comes back in its place, with its comment and its quotes.
 */
export function useTyping(text: string, apply: Editing['apply']): Pick<Editing, 'type' | 'typingAt'> {
  const [last, setLast] = useState<Typing>();
  const typing = last?.after === text ? last : undefined;

  // Not on blur: a control that changed then would move the page under a click that has just begun.
  useLayoutEffect(() => {
    if (!typing?.hasFocus) return;
    const stop = new AbortController();
    const check = () =>
      setLast((now) => (now && now.control !== document.activeElement ? { ...now, hasFocus: false } : now));
    for (const type of ['click', 'keyup']) window.addEventListener(type, check, { signal: stop.signal });
    return () => stop.abort();
  }, [typing?.hasFocus]);

  return {
    typingAt: typing?.hasFocus ? typing.path : undefined,
    type(control, path, value, editFor) {
      const start = typing?.control === control ? typing : { control, before: text, editFor };
      let after = text;
      const edit = () => {
        after = start.editFor(value)(start.before);
        return after;
      };
      if (apply(edit)) setLast({ ...start, path, after, hasFocus: true });
    },
  };
}
