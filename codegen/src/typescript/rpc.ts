import type * as z from "zod";
import type * as t from "./index.js";
import * as schemas from "./schemas.js";

export type Sender = "client" | "server";

type Sent<S extends Sender, Kind> = {
  [M in keyof t.Methods]: t.Methods[M] extends { kind: Kind }
    ? S extends t.Methods[M]["sender"]
      ? t.Methods[M]["message"]
      : never
    : never;
}[keyof t.Methods];

/** One message from `S`. Parse a `result` with the schema in `methods` for its request. */
export type Message<S extends Sender> =
  | { kind: "request"; id: Id; request: Sent<S, "request"> }
  | { kind: "notification"; notification: Sent<S, "notification"> }
  | { kind: "result"; id: Id; result: { [key: string]: unknown } }
  | { kind: "error"; id: Id | undefined; error: ErrorObject };

export type ErrorObject = { code: number; message: string; data?: unknown };

/** Why a line is not a message. A notification has no `id`. */
export abstract class DecodeError extends Error {
  /** The JSON-RPC error code. */
  abstract readonly code: number;
  readonly id: Id | undefined;

  constructor(message: string, id?: Id) {
    super(message);
    this.id = id;
  }

  /** What to answer. A notification or a response is never answered. */
  response(): ReturnType<typeof errorResponse> | undefined {
    const isOwed =
      this instanceof NotJson ||
      this instanceof InvalidRequest ||
      (this.id !== undefined && !(this instanceof InvalidResponse));
    const { id, code, message }: DecodeError = this;
    return isOwed ? errorResponse(id, { code, message }) : undefined;
  }
}

/** The line is not JSON. */
export class NotJson extends DecodeError {
  readonly code = PARSE_ERROR;
}

/** The JSON is not a JSON-RPC message. */
export class InvalidRequest extends DecodeError {
  readonly code = INVALID_REQUEST;
}

/** The JSON is a malformed response. */
export class InvalidResponse extends DecodeError {
  readonly code = INVALID_REQUEST;
}

/** The peer has no such request or notification. */
export class UnknownMethod extends DecodeError {
  readonly code = METHOD_NOT_FOUND;
}

/** The method is known, but the message does not meet its schema. */
export class InvalidParams extends DecodeError {
  readonly code = INVALID_PARAMS;
}

/** Decodes one line that `sender` has sent, or throws a {@link DecodeError}. */
export function decodeMessage<S extends Sender>(
  sender: S,
  line: string,
): Message<S> {
  let parsed: unknown;
  try {
    parsed = JSON.parse(line);
  } catch (error) {
    throw new NotJson(`Parse error: ${(error as Error).message}`);
  }
  const value = isObject(parsed) ? parsed : {};
  const id = "id" in value ? idSchema.safeParse(value["id"]).data : undefined;
  const { jsonrpc, method } = value;
  if (method === undefined && ("result" in value || "error" in value)) {
    return decodeResponse(value, id);
  }
  const hasBadId = "id" in value && id === undefined;
  if (jsonrpc !== "2.0" || typeof method !== "string" || hasBadId) {
    const wanted = `"jsonrpc": "2.0", a method, and any id as a string or integer`;
    throw new InvalidRequest(`Invalid request: expected ${wanted}`, id);
  }
  const kind = id === undefined ? "notification" : "request";
  if (!sent[sender][kind].includes(method)) {
    throw new UnknownMethod(`Method not found: ${method}`, id);
  }
  const table: Record<string, { message: z.ZodType }> = schemas.methods;
  const { data, error } = table[method]!.message.safeParse(value);
  if (error) {
    const { path, message } = error.issues[0]!;
    const reason = `/${path.join("/")}: ${message}`;
    throw new InvalidParams(`Invalid params: ${reason}`, id);
  }
  const message =
    id === undefined
      ? { kind, notification: data }
      : { kind, id, request: data };
  return message as Message<S>;
}

function decodeResponse(
  value: Record<string, unknown>,
  id: Id | undefined,
): Message<never> {
  const { jsonrpc, result, error } = value;
  if (jsonrpc === "2.0" && error === undefined) {
    if (id !== undefined && isObject(result)) {
      return { kind: "result", id, result };
    }
  } else if (jsonrpc === "2.0" && result === undefined && isError(error)) {
    if (id !== undefined || (value["id"] ?? null) === null) {
      return { kind: "error", id, error };
    }
  }
  const wanted = `"jsonrpc": "2.0", an id, and either a result or an error`;
  throw new InvalidResponse(`Invalid response: expected ${wanted}`, id);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isError(value: unknown): value is ErrorObject {
  if (!isObject(value)) return false;
  const { code, message } = value;
  return Number.isInteger(code) && typeof message === "string";
}

/** A result as a handler writes it: {@link response} fills in `resultType`. */
export type Answer<R> = R extends { resultType: infer T }
  ? Omit<R, "resultType"> & { resultType?: T }
  : R;

/** Wraps any result in a response. Name its type, as in `response<ListToolsResult>(…)`, to have it checked. */
export function response<R extends object = object>(id: Id, result: Answer<R>) {
  const complete = { ...result, ...resultType(result) } as R;
  return { jsonrpc: "2.0", id, result: complete } as const;
}

/** The `resultType` of a result, which is "complete" if it is absent. */
export function resultTypeOf(result: object): string {
  return (result as { resultType?: string | null }).resultType ?? "complete";
}

function resultType(result: object) {
  return hasResultType ? { resultType: resultTypeOf(result) } : {};
}

/** A response that reports a failure. `id` is undefined if the request's could not be read. */
export function errorResponse(id: Id | undefined, error: ErrorObject) {
  const known = id === undefined && omitsUnknownId ? {} : { id: id ?? null };
  return { jsonrpc: "2.0", ...known, error } as const;
}
