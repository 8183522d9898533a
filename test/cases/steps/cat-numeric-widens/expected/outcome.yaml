manifest:
  columns:
    - type: number
