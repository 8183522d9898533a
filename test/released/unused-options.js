// Holds the option jobs to a release's JSON Schema.

/** What the jobs never give: an option, its default, or one of its choices. */
export function unusedOptions(jobSchema, jobs) {
  const wanted = new Set();
  const given = new Set();

  function visit(schema, value, path) {
    // Steps take the same options in an input as in the job, and a condition at any depth.
    if (path === '.inputs.*.steps') return visit(jobSchema.properties.steps, value, '.steps');
    if (schema.$ref) {
      const name = schema.$ref.split('/').at(-1);
      return value === undefined ? undefined : visit(jobSchema.definitions[name], value, name);
    }
    for (const form of [...(schema.anyOf ?? []), ...(schema.allOf ?? [])]) visit(form, value, path);
    if (schema.items) for (const item of [undefined, ...[value].flat()]) visit(schema.items, item, path);
    if (schema.additionalProperties) {
      for (const each of Object.values(value ?? {})) visit(schema.additionalProperties, each, `${path}.*`);
    }
    // Choices are counted by the option's name, since the format options recur in five places.
    const option = path.split('.').at(-1);
    for (const choice of schema.enum ?? []) wanted.add(`${option}: ${choice}`);
    if (schema.enum) given.add(`${option}: ${value}`);
    for (const [key, child] of Object.entries(schema.properties ?? {})) {
      const place = `${path}.${key}`;
      wanted.add(place);
      if (['string', 'number', 'boolean'].includes(typeof child.default)) wanted.add(`${place}: ${child.default}`);
      if (value?.[key] !== undefined) given.add(place).add(`${place}: ${JSON.stringify(value[key])}`);
      if (typeof value?.[key] === 'string') given.add(`${place}: ${value[key]}`);
      visit(child, value?.[key], place);
    }
  }

  for (const job of jobs) visit(jobSchema, job, '');
  return [...wanted].filter((option) => !given.has(option));
}
