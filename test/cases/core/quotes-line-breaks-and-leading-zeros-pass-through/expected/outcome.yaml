manifest:
  rows:
    read: 2
    written: 2
