// What an option may look like in a file, read off its schema.
import type * as z from 'zod';

export type Schema = z.core.$ZodType;
export type Form = z.core.$ZodTypes['_zod']['def'];
type FormOf<Type extends Form['type']> = Extract<Form, { type: Type }>;

/** The alternatives that a schema takes, without its wrappers. A nullable one lists its own wrapper too. */
export function formsOf(schema: Schema): Form[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case 'optional':
    case 'default':
    case 'prefault':
    case 'nonoptional':
      return formsOf(def.innerType);
    case 'nullable':
      return [def, ...formsOf(def.innerType)];
    case 'lazy':
      return formsOf((schema as z.core.$ZodLazy)._zod.innerType);
    case 'pipe':
      return formsOf(def.in._zod.def.type === 'transform' ? def.out : def.in);
    case 'union':
      return def.options.flatMap(formsOf);
    default:
      return [def];
  }
}

export function findForm<Type extends Form['type']>(forms: readonly Form[], type: Type): FormOf<Type> | undefined {
  return forms.find((form): form is FormOf<Type> => form.type === type);
}

/** The fixed values among the forms. */
export function choicesOf(forms: readonly Form[]): unknown[] {
  return forms.flatMap((form): unknown[] => {
    if (form.type === 'enum') return Object.values(form.entries);
    return form.type === 'literal' ? form.values : [];
  });
}

function describeForm(form: Form): string[] {
  switch (form.type) {
    case 'string':
      return ['text'];
    case 'number':
      return ['format' in form ? 'a whole number' : 'a number'];
    case 'boolean':
      return ['true or false'];
    case 'array':
      return ['a list'];
    case 'object':
      return [`a map with keys such as ${Object.keys(form.shape).slice(0, 3).join(', ')}`];
    case 'map':
      return ['a map of names to values'];
    default:
      return [];
  }
}

/** For "must be ...". */
export function describeForms(forms: readonly Form[]): string {
  const choices = choicesOf(forms);
  const listed = choices.length > 1 ? [`one of ${choices.join(', ')}`] : choices.map(String);
  return [...new Set([...listed, ...forms.flatMap(describeForm)])].join(', or ');
}
