/** Why the schemas that are generated without `--lenient` would reject `value`, if they would. */
export function checkStrict(
  type: keyof typeof definitions,
  value: unknown,
): Violation | undefined {
  return references()(value, type);
}
