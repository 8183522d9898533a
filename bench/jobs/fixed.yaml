version: 1
name: fixed
inputs:
  orders: { path: orders.csv }
output:
  path: out
  format: fixed
  fields:
    - { name: order_id, type: integer, length: 10, fill: "0" }
    - { name: last_name, length: 20 }
    - { name: amount, type: decimal, length: 12, fill: "0", impliedDecimals: 2 }
    - { name: ordered_at, type: date, format: yyyyMMdd, length: 8 }
  trailer: "T{rows:0000000000}{sum(amount):000000000000000}"
