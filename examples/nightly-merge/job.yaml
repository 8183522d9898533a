# Every night, yesterday's stock counts from three depots become one file under a dated prefix.
# Each depot has its own column names, order, separator and way to write a date.
version: 1
name: nightly-merge
dates:
  day: { offset: -1d, format: yyyy-MM-dd, timeZone: Europe/Berlin }

inputs:
  counts:
    path: incoming/stock/${day}/*.csv
    minFiles: 3 # a missing drop fails the run
    unknownColumns: warn # a new column is kept, and the manifest reports it
    fields:
      - { name: sku, aliases: [Item No, Artikel] }
      - { name: counted_on, aliases: [Count Date, Datum], type: date, format: [yyyy-MM-dd, dd.MM.yyyy, d MMM yyyy] }
      - { name: on_hand, aliases: [Qty, Bestand], type: integer, nullIf: [n/a] }

cat: { mode: union }

steps:
  - addFields: [{ name: source, from: sourceName }]

output:
  path: out/stock/${day}
  name: stock.csv
  onExisting: replace # for a second run, after a late or corrected drop

triggers:
  schedule: cron(30 2 * * ? *)
  timeZone: Europe/Berlin
