import * as z from 'zod';
import { parseName } from './name-template';

/** Whether a path is meant as a URL, but is not one of S3. It would pass for a local folder named `sftp:`. */
export const isOtherUrl = (path: string): boolean =>
  /^([a-z][a-z\d+.-]+:\/\/|s3:[/\\])/i.test(path) && !/^s3:\/\/[^/]/.test(path);

/** A path in a job. */
export const pathOption = z
  .string()
  .min(1)
  .superRefine((path, context) => {
    const report = (message: string) => context.addIssue({ code: 'custom', message });
    // The rest of a URL may hold a password.
    if (isOtherUrl(path))
      report(`takes a local path or s3://bucket/prefix, not a URL like this ${path.split(':')[0]}: one`);
    for (const piece of parseName(path)) {
      if (typeof piece === 'string') continue;
      report(
        `{${piece.variable}} is filled in only in the output's name; move it there, or use a parameter, as in \${day}`,
      );
    }
  });
