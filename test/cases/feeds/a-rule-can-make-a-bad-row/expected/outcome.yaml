rejects:
  - line: 3
