import { useEffect, useState } from 'preact/hooks';
import type { Answer, Question } from '../protocol';
import { api } from './api';

const PAUSE_MS = 120;

/** The latest answer. While `isStale`, it is to an earlier question. */
export function useAnswer(question: Question): { answer: Answer; isStale: boolean } {
  const asked = JSON.stringify(question);
  const [last, setLast] = useState<{ asked?: string; answer: Answer }>({ answer: { problems: [] } });

  useEffect(() => {
    const controller = new AbortController();
    const timer = setTimeout(async () => {
      const failed = (error: Error): Answer => ({ problems: [], failure: error.message });
      const answer = await api.preview(question, controller.signal).catch(failed);
      if (!controller.signal.aborted) setLast({ asked, answer });
    }, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [asked]);

  return { answer: last.answer, isStale: last.asked !== asked };
}
