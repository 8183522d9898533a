// What a message is about. Code tells messages apart by these, never by their wording, so a code is never renamed.

/** What is wrong with a job, a file or a row. */
export type ErrorCode =
  // The job file.
  | 'not-a-job'
  | 'yaml-syntax'
  | 'duplicate-key'
  | 'unknown-key'
  | 'invalid-option'
  | 'invalid-mask'
  | 'invalid-template'
  | 'unknown-charset'
  | 'unknown-parameter'
  | 'missing-parameter'
  | 'invalid-parameter'
  | 'unsafe-parameter'
  | 'not-deployable'
  // Columns.
  | 'unknown-column'
  | 'duplicate-column'
  | 'no-columns'
  | 'column-mismatch'
  | 'wrong-type'
  // An input file.
  | 'missing-input'
  | 'archived-input'
  | 'unread-input'
  | 'upload-gone'
  | 'wrong-format'
  | 'damaged-file'
  | 'invalid-encoding'
  | 'ambiguous-separator'
  | 'unclosed-quote'
  | 'bad-header'
  | 'bad-leader'
  | 'bad-trailer'
  | 'control-total'
  | 'not-sorted'
  // A row.
  | 'bad-record'
  | 'line-length'
  | 'invalid-json'
  | 'bad-value'
  | 'loses-precision'
  | 'does-not-fit'
  | 'unencodable'
  | 'line-break'
  | 'formula'
  | 'failed-filter'
  // The output, and the run.
  | 'record-length'
  | 'part-too-large'
  | 'name-too-long'
  | 'name-taken'
  | 'limit'
  | 'unsplittable';

export type WarningCode =
  | 'no-match'
  | 'temporary-files'
  | 'empty-file'
  | 'header-guessed'
  | 'one-column'
  | 'similar-keys'
  | 'unlisted-columns'
  | 'value-cut'
  | 'superseded';
