manifest:
  columns:
    - type: decimal
