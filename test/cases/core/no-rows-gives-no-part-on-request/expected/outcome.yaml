manifest:
  parts: []
