# Contacts for a CRM whose importer caps both the rows and the bytes of a file, and locks an account while it loads one.
# The caps are tiny here, so that the sample shows both at work.
version: 1
name: crm-upload
params: { rows: 5, bytes: 420 }

inputs:
  contacts:
    path: incoming/contacts/*.csv

steps:
  - replace: [{ name: email, trim: both, case: lower }]
  - sort: { by: [account_id] }

output:
  path: out/contacts
  splitEvery: ${rows}
  maxBytes: ${bytes}
  keepTogether: [account_id]

triggers: { upload: contacts }
