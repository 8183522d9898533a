// The rows that each step's example is run on, with the input's `fields` where it needs types,
// and the rows of the `table` that it names.
export const SAMPLES = {
  selectValues: { csv: 'amt,note,id\n"1,234.50",rush,7\n19.90,,8\n' },
  concatFields: { csv: 'id,amount\n7,1234.5\nA;8,\n' },
  concatRows: { csv: 'document,line,text\nA,2,the door\nB,1,Fragile\nA,1,Leave at\n' },
  mergeColumns: { csv: 'id,first_name,last_name\n7,Ada,Lovelace\n8,,Hopper\n' },
  sort: { csv: 'customer,amount\nBo,5\nAda,9\nAda,10\n', fields: [{ name: 'amount', type: 'integer' }] },
  addFields: { csv: 'id\n7\n8\n' },
  filter: { csv: 'status,amount\npaid,9.50\nopen,80\nshipped,12\n', fields: [{ name: 'amount', type: 'decimal' }] },
  compute: {
    csv: 'amount,quantity\n19.90,3\n250.00,4\n',
    fields: [
      { name: 'amount', type: 'decimal' },
      { name: 'quantity', type: 'integer' },
    ],
  },
  lookup: {
    csv: 'id,country\n7,DE\n8,XX\n9,FR\n',
    table: 'code,name,vat\nDE,Germany,19\nFR,France,20\n',
  },
  groupRows: {
    csv: 'city,quantity,price\nUlm,2,1.25\nGraz,1,9.99\nUlm,3,0.10\n',
    fields: [
      { name: 'quantity', type: 'integer' },
      { name: 'price', type: 'decimal' },
    ],
  },
  dedupe: { csv: 'customer,changed_at,city\nAda,2024-03-09,Ulm\nBo,2024-01-02,Graz\nAda,2024-02-01,Bonn\n' },
  splitField: { csv: 'id,place\n7,"Ulm, DE"\n8,Graz\n' },
  unnest: { csv: 'id,tags\n7,new|rush\n8,\n' },
  unpivot: { csv: 'site,Jan,Feb\nNorth,12,15\nSouth,,9\n' },
  fillDown: { csv: 'region,manager,shop\nNorth,Ada,Kiel\n,,Bremen\nSouth,Bo,Ulm\n,,Passau\n' },
  replace: { csv: 'id,state\n7, ny\n8,tx\n9,\n' },
};
