import * as z from "zod";
// Reaching these through `z.core` would keep all of zod's locales in a bundle.
import { $constructor } from "zod/v4/core";

export type Schema<T> = z.ZodType<T, T>;
export type OpenObject<T> = z.ZodObject<
  Shape<T>,
  unknown extends T[keyof T & "any key"] ? z.core.$loose : z.core.$strip
>;
export type ClosedObject<T> = z.ZodObject<Shape<T>, z.core.$strict>;

/** A schema for each property that `T` declares. */
type Shape<T> = {
  [K in keyof T as Declared<K>]-?: Property<Pick<T, K>, K>;
};
type Declared<K> = string extends K ? never : K;
type Property<T, K extends keyof T> =
  T extends Required<T> ? Schema<T[K]> : Optional<Required<T>[K]>;
type Optional<T> = Schema<T> & {
  _zod: { optin: "optional"; optout: "optional" };
};

/** Lets a bundler drop a schema that the program does not use. */
export function pure<T>(build: () => T): T {
  return build();
}

type Issue = z.core.$ZodIssue;

/**
 * A zod object that treats `__proto__` and `constructor` as the plain keys
 * that they are in JSON. Stock zod drops the first and inherits the second.
 */
const JsonObject = /* @__PURE__ */ $constructor<z.ZodObject>(
  "JsonObject",
  (schema, def) => {
    const base: $constructor<z.ZodObject> = z.ZodObject;
    base.init(schema, def);
    const parse = schema._zod.parse;
    let inherits: boolean | undefined;
    schema._zod.parse = (payload, context) => {
      const input = payload.value;
      if (!isObject(input)) return parse(payload, context);
      inherits ??= Object.keys(def.shape).some((key) => key in {});
      if (inherits) payload.value = Object.assign(Object.create(null), input);
      else if (!Object.hasOwn(input, "__proto__"))
        return parse(payload, context);
      const result = parse(payload, context);
      return result instanceof Promise
        ? result.then((settled) => keepProto(def, input, settled))
        : keepProto(def, input, result);
    };
  },
);

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function keepProto(
  def: z.core.$ZodObjectDef,
  input: object,
  result: z.core.ParsePayload,
): z.core.ParsePayload {
  const key = "__proto__";
  const own = Object.getOwnPropertyDescriptor(input, key);
  const declared = Object.getOwnPropertyDescriptor(def.shape, key)?.value;
  const schema = declared ?? (own && def.catchall);
  if (!schema) return result;
  const issues = z.safeParse(schema, own?.value).error?.issues ?? [];
  result.issues.push(...issues.map((issue) => raised(issue, [key])));
  if (own) {
    // Zod 4.2 has assigned the key, which sets the prototype.
    Object.setPrototypeOf(result.value, Object.prototype);
    Object.defineProperty(result.value, key, own);
  }
  return result;
}

function raised(issue: Issue, path: PropertyKey[] = []): z.core.$ZodRawIssue {
  return { ...issue, path: [...path, ...issue.path] } as z.core.$ZodRawIssue;
}

function jsonObject<S>(shape: object, catchall: z.ZodType): S {
  const def = { type: "object", shape, catchall } as z.core.$ZodObjectDef;
  return new JsonObject(def) as S;
}

function isPlain({ _zod: { def } }: z.ZodType, type: string): boolean {
  return def.type === type && !def.checks?.length;
}

/** Skips zod's own parser for the values that `parse` has a result for. */
function withShortcut<S extends z.ZodType>(
  schema: S,
  parse: (value: unknown) => unknown,
): S {
  const { run } = schema._zod;
  schema._zod.run = (payload, context) => {
    const value = parse(payload.value);
    if (value === undefined) return run(payload, context);
    payload.value = value;
    return payload;
  };
  return schema;
}

/** An object that keeps undeclared keys. */
export function object<T>(shape: Shape<T>): OpenObject<T> {
  return jsonObject(shape, z.unknown());
}

/** An object that refuses undeclared keys. */
export function closedObject<T>(shape: Shape<T>): ClosedObject<T> {
  return jsonObject(shape, z.never());
}

/** An object whose undeclared keys hold `rest`. */
export function objectOf<T>(rest: z.ZodType, shape: Shape<T>): Schema<T> {
  return jsonObject(shape, rest);
}

export function record<T>(values: z.ZodType<T>): Schema<{ [key: string]: T }> {
  const schema = jsonObject<Schema<{ [key: string]: T }>>({}, values);
  const copy = (value: unknown) => (isObject(value) ? { ...value } : undefined);
  return isPlain(values, "unknown") ? withShortcut(schema, copy) : schema;
}

/** Typed as `key?: T`, which holds under `exactOptionalPropertyTypes` too. */
export function optional<T>(schema: Schema<T>): Optional<T> {
  return z.optional(schema) as unknown as Optional<T>;
}

/** The tag of a union's unknown member. Its type keeps the known tags narrowing. */
export function unknownTag(schema: z.ZodType): Schema<"(unknown)"> {
  return schema as Schema<"(unknown)">;
}

/** A union that fails with the issues of the member that came closest. */
export function union<const T extends readonly z.ZodType[]>(members: T) {
  return taggedUnion(undefined, members);
}

/** Unlike in `z.discriminatedUnion`, members may share a tag or have none. */
export function taggedUnion<const T extends readonly z.ZodType[]>(
  discriminator: string | undefined,
  members: T,
) {
  const explained = z.check(({ value, issues }) => {
    const [issue] = issues as Issue[];
    if (issue?.code !== "invalid_union" || issue.path?.length) return;
    const closest = explain(issue.errors, value, discriminator);
    issues.splice(0, 1, ...closest.map((each) => raised(each)));
  });
  explained._zod.def.when = ({ issues }) => issues.length === 1;
  const schema = z.union(members).check(explained);
  // A request's id should not have to fail as a string before it is tried as an integer.
  const integer = (value: unknown) =>
    Number.isSafeInteger(value) ? value : undefined;
  return members.some((it) => isPlain(it, "number"))
    ? withShortcut(schema, integer)
    : schema;
}

function explain(
  failures: Issue[][],
  value: unknown,
  discriminator: string | undefined,
): Issue[] {
  const isWrongKind = ({ code, path }: Issue) =>
    path.length === 0 && (code === "invalid_type" || code === "invalid_value");
  const isWrongTag = ({ path }: Issue) =>
    path.length === 1 && path[0] === discriminator;
  const isPoorMatch = ({ code, path: [key] }: Issue) =>
    key === undefined ? code === "custom" : !(key in Object(value));

  const ofKind = failures.filter((issues) => !issues.some(isWrongKind));
  if (ofKind.length === 0) return [merged(failures.flat().filter(isWrongKind))];
  const tagged = ofKind.filter((issues) => !issues.some(isWrongTag));
  const closest = tagged.find((issues) => !issues.some(isPoorMatch));
  return closest ?? tagged[0] ?? [merged(ofKind.flat().filter(isWrongTag))];
}

/** One issue that names all that the members expect in one place. */
function merged(issues: Issue[]): Issue {
  const expected = issues.flatMap((issue) => {
    if (issue.code === "invalid_type") return [issue.expected];
    if (issue.code !== "invalid_value") return [issue.message];
    return issue.values.map((value) => JSON.stringify(value));
  });
  const message = `Invalid input: expected ${[...new Set(expected)].join(" or ")}`;
  return { code: "custom", path: issues[0]?.path ?? [], message };
}
