# Shipment events become gzip parts for Redshift, and a manifest that lists them once they are all there:
#   COPY shipments FROM 's3://BUCKET/out/shipments/RUN/copy.manifest' IAM_ROLE default
#   MANIFEST CSV GZIP IGNOREHEADER 1 EMPTYASNULL;
version: 1
name: redshift-staging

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
  path: out/shipments
  compression: gzip
  splitEvery: 3 # for the sample; a million or so suits COPY
  redshiftManifest: "{run}/copy.manifest"
  # COPY goes by position, so the order is fixed here.
  fields:
    - shipment_id
    - { name: shipped_at, format: "yyyy-MM-dd HH:mm:ss.SSS" }
    - due_on
    - carrier
    - weight_kg
    - { name: charge, precision: 2, rounding: unnecessary }
    - insured

triggers: { upload: shipments }
