import * as z from "zod";

/** A small JSON Schema: a constraint that zod does not express exactly. */
type Check = boolean | undefined | { [keyword: string]: any };

/** Where a value breaks a constraint, and how. */
export type Violation = { path: (string | number)[]; message: string };

/** Checks a value against the definition that a `$ref` names. */
type Follow = (value: unknown, name: string) => Violation | undefined;

/**
 * `schema`, for the values that also meet the JSON Schema in `json`. Only one
 * that has a `$ref` is given `references`, so a bundle can drop the definitions.
 */
export function checked<S extends z.ZodType>(
  schema: S,
  json: string,
  references?: () => Follow,
): S {
  const wanted = JSON.parse(json);
  const check = z.check(({ value, issues }) => {
    const found = violation(value, wanted, references?.());
    if (found) issues.push({ code: "custom", input: value, ...found });
  });
  const refined = schema.check(check);
  // This is how `z.toJSONSchema` learns of it. Its references would dangle there.
  return references ? refined : refined.meta({ allOf: [wanted] });
}

const parsed = /* @__PURE__ */ new Map<string, Check>();
const compiled = /* @__PURE__ */ new Map<string, RegExp>();

function definition(name: string): Check {
  const texts: Record<string, string> = definitions;
  if (!parsed.has(name)) parsed.set(name, JSON.parse(texts[name]!));
  return parsed.get(name);
}

/** Keeps each outcome, or a recursive `anyOf` would take exponential time. */
export function references(): Follow {
  const outcomes = new Map<string, Map<unknown, Violation | undefined>>();
  return function follow(value, name) {
    const known = outcomes.get(name) ?? new Map();
    outcomes.set(name, known);
    if (!known.has(value)) {
      known.set(value, violation(value, definition(name), follow));
    }
    return known.get(value);
  };
}

function matches(pattern: string, text: string): boolean {
  if (!compiled.has(pattern)) compiled.set(pattern, new RegExp(pattern, "u"));
  return compiled.get(pattern)!.test(text);
}

function violation(
  value: unknown,
  check: Check,
  follow: Follow | undefined,
): Violation | undefined {
  if (check === false) return { path: [], message: "Not allowed here" };
  if (typeof check !== "object") return undefined;
  for (const [keyword, wanted] of Object.entries(check)) {
    if (holds(value, keyword, wanted, check, follow)) continue;
    const whole = `${keyword}: ${JSON.stringify(wanted)}`;
    const message = `Must satisfy ${whole.length > 80 ? keyword : whole}`;
    return { path: [], message };
  }
  const referred = "$ref" in check && follow!(value, check["$ref"]);
  if (referred) return referred;
  const others: Check[] = [...(check["allOf"] ?? [])];
  if ("if" in check) {
    others.push(check[violation(value, check["if"], follow) ? "else" : "then"]);
  }
  for (const other of others) {
    const found = violation(value, other, follow);
    if (found) return found;
  }
  for (const [key, part] of partsOf(value)) {
    for (const wanted of checksFor(key, check)) {
      const found = violation(part, wanted, follow);
      if (found) return { ...found, path: [key, ...found.path] };
    }
  }
  return undefined;
}

/** The items of an array, or the entries that an object has in JSON. */
function partsOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).filter(([, part]) => part !== undefined);
}

function checksFor(key: string | number, check: Record<string, any>): Check[] {
  if (typeof key === "number") {
    return [check["prefixItems"]?.[key] ?? check["items"]];
  }
  const declared = check["properties"] ?? {};
  const found: Check[] = Object.hasOwn(declared, key) ? [declared[key]] : [];
  const patterns = Object.entries<Check>(check["patternProperties"] ?? {});
  for (const [pattern, wanted] of patterns) {
    if (matches(pattern, key)) found.push(wanted);
  }
  return found.length > 0 ? found : [check["additionalProperties"]];
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

function holds(
  value: any,
  keyword: string,
  wanted: any,
  check: Record<string, any>,
  follow: Follow | undefined,
): boolean {
  const passes = (check: Check) => !violation(value, check, follow);
  const meetsWanted = (part: unknown) => !violation(part, wanted, follow);
  const keys = () => partsOf(value).map(([key]) => key);
  const within = (size: number) =>
    keyword.startsWith("min") ? size >= wanted : size <= wanted;
  switch (keyword) {
    case "anyOf":
      return wanted.some(passes);
    case "oneOf":
      return wanted.filter(passes).length === 1;
    case "not":
      return !passes(wanted);
    case "enum":
      return wanted.map(canonical).includes(canonical(value));
    case "type":
      if (wanted === "integer") return Number.isInteger(value);
      return wanted === typeOf(value);
  }
  switch (`${typeOf(value)} ${keyword}`) {
    case "number minimum":
    case "number maximum":
      return within(value);
    case "number exclusiveMinimum":
      return value > wanted;
    case "number exclusiveMaximum":
      return value < wanted;
    case "number multipleOf":
      return isMultiple(value, wanted);
    case "string minLength":
    case "string maxLength":
      return within([...value].length);
    case "string pattern":
      return matches(wanted, value);
    case "array minItems":
    case "array maxItems":
    case "object minProperties":
    case "object maxProperties":
      return within(keys().length);
    case "array uniqueItems":
      return new Set(value.map(canonical)).size === value.length;
    case "array contains": {
      const { length } = value.filter(meetsWanted);
      const { minContains = 1, maxContains = Infinity } = check;
      return minContains <= length && length <= maxContains;
    }
    case "object required":
      return wanted.every((key: string) => keys().includes(key));
    case "object propertyNames":
      return keys().every(meetsWanted);
  }
  return true;
}

/** Text that is the same for equal values, whatever the order of their keys. */
function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const parts = partsOf(value).map(
    ([key, part]) => JSON.stringify(key) + canonical(part),
  );
  return `${typeOf(value)}(${parts.sort()})`;
}

/** Divides in decimal, where 0.3 is a multiple of 0.1. */
function isMultiple(value: number, step: number): boolean {
  const decimal = (number: number) => {
    const [mantissa = "", exponent] = number.toExponential().split("e");
    const [whole, fraction = ""] = mantissa.split(".");
    const digits = BigInt(whole + fraction);
    return [digits, Number(exponent) - fraction.length] as const;
  };
  const [digits, exponent] = decimal(value);
  const [divisor, stepExponent] = decimal(step);
  if (exponent < stepExponent) return value === 0;
  return (digits * 10n ** BigInt(exponent - stepExponent)) % divisor === 0n;
}
