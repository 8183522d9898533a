exit: 1
error:
  - maxRejects
