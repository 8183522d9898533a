manifest:
  rows:
    written: 0
