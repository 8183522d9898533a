manifest:
  parts:
    - rows: 2
    - rows: 2
    - rows: 1
