manifest:
  columns:
    - type: string
