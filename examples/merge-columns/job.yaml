# mergeColumns: names and address lines for a label printer whose lines hold 48 characters.
version: 1
name: merge-columns

inputs:
  recipients:
    path: incoming/recipients/*.csv

steps:
  - mergeColumns: { target: name, columns: [title, first_name, last_name], removeSources: true }
  - mergeColumns: { target: town, columns: [postcode, city], removeSources: true }
  - mergeColumns:
      { target: address, columns: [street, unit, town], separator: ", ", maxLength: 48, removeSources: true }

output: { path: out/labels }

# An address that is too long is never cut: its row goes to the rejects file.
onError: reject

triggers: { upload: recipients }
