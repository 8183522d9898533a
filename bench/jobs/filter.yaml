version: 1
name: filter
inputs:
  orders:
    path: orders.csv
    fields: [{ name: amount, type: decimal }]
steps:
  - filter:
      all:
        - { field: status, in: [paid, shipped] }
        - { field: amount, atLeast: 100 }
output: { path: out }
