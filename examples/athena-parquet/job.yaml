# The shipment events of redshift-staging as Parquet, in a partition for each day of arrival:
#   CREATE EXTERNAL TABLE shipments (shipment_id bigint, shipped_at timestamp, due_on date, carrier string,
#     weight_kg double, charge decimal(38,2), insured boolean)
#   PARTITIONED BY (day string) STORED AS PARQUET LOCATION 's3://BUCKET/out/shipments/';
version: 1
name: athena-parquet
dates:
  day: { format: yyyy-MM-dd }

inputs:
  shipments:
    path: incoming/shipments/*.jsonl
    unknownColumns: warn
    fields:
      - { name: shipment_id, type: integer }
      - { name: shipped_at, type: date }
      - { name: due_on, type: date, format: yyyy-MM-dd }
      - carrier
      - { name: weight_kg, type: number }
      - { name: charge, type: decimal, precision: 2 }
      - { name: insured, type: boolean }

output:
  path: out/shipments/day=${day}
  name: "{run}-{part}.parquet"
  format: parquet
  splitEvery: 1000000

triggers: { upload: shipments }
