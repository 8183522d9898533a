# As format, with the time written in a zone that has daylight saving.
version: 1
name: zone
inputs:
  orders: { path: orders.csv }
steps:
  - concatFields:
      target: line
      fields:
        - { name: order_id, type: integer, format: "0000000000" }
        - { name: amount, type: decimal, format: "#,##0.00" }
        - { name: ordered_at, type: date, format: dd/MM/yyyy HH:mm, timeZone: Europe/Berlin }
  - selectValues: { select: [line] }
output: { path: out }
