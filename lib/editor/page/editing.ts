import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Column } from '../../columns/column';
import type { OptionPath, Problem } from '../../columns/errors';
import type { Edit } from '../yaml/edits';

/** What every part of the outline and the forms needs. */
export interface Editing {
  /** Their paths follow the file's short forms. */
  readonly problems: readonly Problem[];
  readonly section: OptionPath;
  /** The columns that reach the section. */
  readonly columns: readonly Column[];
  /** Applies all the edits in order, or none. Returns whether it did. */
  apply(...edits: Edit[]): boolean;
  select(section: OptionPath): void;
}

export const EditingContext = createContext<Editing | undefined>(undefined);

export const useEditing = (): Editing => useContext(EditingContext) as Editing;
