import { useRef, useState } from 'preact/hooks';
import { CONFLICT, type Saved } from '../protocol';
import { ApiError, api } from './api';

/** Changes that follow each other this closely are undone together. */
const BURST_MS = 600;

export interface Notice {
  readonly text: string;
  readonly offersReload?: boolean;
}

/** The job's text, with its undo history and whether it is saved. The rest of the page derives from it. */
export function useJobText(opened: Saved) {
  const [saved, setSaved] = useState(opened);
  const [history, setHistory] = useState({ past: [] as string[], text: opened.text, future: [] as string[] });
  const [notice, notify] = useState<Notice>();
  const typedAt = useRef(0);
  const saving = useRef(false);
  const { text } = history;

  function change(next: string): void {
    const isTyping = document.activeElement?.matches('input[type=text], textarea');
    const isSameBurst = isTyping && Date.now() - typedAt.current < BURST_MS;
    typedAt.current = isTyping ? Date.now() : 0;
    setHistory(({ past, text }) => ({ past: isSameBurst ? past : [...past, text], text: next, future: [] }));
    notify((shown) => (shown?.offersReload ? shown : undefined));
  }

  function moveInHistory(steps: number): void {
    typedAt.current = 0;
    setHistory((now) => {
      const all = [...now.past, now.text, ...now.future];
      const at = now.past.length + steps;
      const text = all[at];
      return text === undefined ? now : { past: all.slice(0, at), text, future: all.slice(at + 1) };
    });
  }

  async function save(): Promise<void> {
    if (saving.current || text === saved.text) return;
    saving.current = true;
    try {
      setSaved(await api.save({ text, version: saved.version }));
      notify(undefined);
    } catch (error) {
      const offersReload = error instanceof ApiError && error.status === CONFLICT;
      const hint = offersReload ? ' Reload it to go on from there; Undo then shows your version again.' : '';
      notify({ text: `Not saved: ${(error as Error).message}.${hint}`, offersReload });
    }
    saving.current = false;
  }

  async function reload(): Promise<void> {
    try {
      const found = await api.open();
      setSaved(found);
      change(found.text);
      notify(undefined);
    } catch (error) {
      notify({ text: (error as Error).message });
    }
  }

  const canUndo = history.past.length > 0;
  const canRedo = history.future.length > 0;
  return { text, isSaved: text === saved.text, canUndo, canRedo, notice, notify, change, moveInHistory, save, reload };
}

export type JobText = ReturnType<typeof useJobText>;
