manifest:
  columns:
    - length: 32
    - length: 25
    - length: 65535
