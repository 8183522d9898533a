// All that the job file's parser needs of Node. The build puts it in that place.
const byteLength = (text: string): number => new Blob([text]).size;

export { byteLength as 'Buffer.byteLength' };
