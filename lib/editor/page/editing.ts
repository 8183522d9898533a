import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Column } from '../../columns/column';
import type { OptionPath, Problem } from '../../columns/errors';
import type { Edit } from '../yaml/edits';

/** What every part of the outline and the forms needs. */
export interface Editing {
  /** With their paths as the file has them. */
  readonly problems: readonly Problem[];
  readonly section: OptionPath;
  /** Those that reach the section. */
  readonly columns: readonly Column[];
  /** Makes the edits in order, all or none, and tells which. */
  apply(...edits: Edit[]): boolean;
  select(section: OptionPath): void;
}

export const EditingContext = createContext<Editing | undefined>(undefined);

export const useEditing = (): Editing => useContext(EditingContext) as Editing;
