version: 1
name: sort
inputs:
  orders: { path: orders-shuffled.csv }
steps:
  - sort: { by: [customer_id, ordered_at] }
output: { path: out }
