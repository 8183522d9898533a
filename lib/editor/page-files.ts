// The built page is part of the code, so the command needs no file beside it.
import styles from './build/page.css.txt';
import script from './build/page.js.txt';

const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Catena</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="page.css">
<script type="module" src="page.js"></script>
</html>
`;

export const PAGE = new Map([
  ['GET /', { type: 'text/html', body: html }],
  ['GET /page.css', { type: 'text/css', body: styles }],
  ['GET /page.js', { type: 'text/javascript', body: script }],
]);
