// The rows that each step's example is run on, with the input's `fields` where it needs types.
export const SAMPLES = {
  selectValues: { csv: 'amt,note,id\n"1,234.50",rush,7\n19.90,,8\n' },
  concatFields: { csv: 'id,amount\n7,1234.5\nA;8,\n' },
  concatRows: { csv: 'document,line,text\nA,2,the door\nB,1,Fragile\nA,1,Leave at\n' },
  mergeColumns: { csv: 'id,first_name,last_name\n7,Ada,Lovelace\n8,,Hopper\n' },
  sort: { csv: 'customer,amount\nBo,5\nAda,9\nAda,10\n', fields: [{ name: 'amount', type: 'integer' }] },
  addFields: { csv: 'id\n7\n8\n' },
  filter: { csv: 'status,amount\npaid,9.50\nopen,80\nshipped,12\n', fields: [{ name: 'amount', type: 'decimal' }] },
  replace: { csv: 'id,state\n7, ny\n8,tx\n9,\n' },
};
