manifest:
  rows:
    read: 4
    written: 2
    rejected: 2
rejects:
  - line: 4
    column: n
  - line: 5
