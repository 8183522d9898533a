# An ERP stores each document's note as numbered lines, and exports them in no order. This joins them up again.
version: 1
name: erp-notes

inputs:
  lines:
    path: incoming/notes/*.txt
    fields:
      - document
      - author
      # As an integer, line 10 comes after line 9.
      - { name: line_no, type: integer }
      - { name: text, trim: right }

steps:
  - concatRows:
      by: [document]
      orderBy: [line_no]
      first: [author]
      fields: [{ name: text, target: note, separator: " " }]
      count: lines

output: { path: out/notes, format: jsonl }

triggers: { upload: lines }
