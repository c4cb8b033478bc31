// What a code tool can use, besides the ECMAScript library. The editor and Validate both read this file.

/** Defines this file's tool. Write it once, as `const tool = defineConnectionTool({ … })`. */
declare function defineConnectionTool<const Schema extends object>(tool: Toolbooth.Tool<Schema>): unknown;

declare namespace Toolbooth {
  interface Tool<Schema> {
    /** What agents call: 1–64 letters, digits, `_` or `-`. */
    name: string;
    /** A name for people. */
    title?: string;
    /** Tells an agent what the tool does, and when to use it. */
    description: string;
    /** JSON Schema of the arguments: an object with `additionalProperties: false`. */
    inputSchema: Schema;
    /** JSON Schema of the result. It is published, and every result is checked against it. */
    outputSchema?: object;
    /** Refuses every request that writes, and tells agents so. */
    readOnly?: boolean;
    /** Runs in a sandbox, from fresh globals. What it returns reaches the agent as JSON. */
    handler: (input: Value<NoInfer<Schema>>, context: Context) => unknown;
  }

  interface Context {
    connection: Connection;
    /**
     * Builds SOQL: ``soql`SELECT Id FROM Contact WHERE LastName = ${name}` ``. Text is quoted and escaped, and an
     * array becomes a list. After `LIKE`, a value's own `%` and `_` match only themselves.
     */
    soql: Builder<Literal | Date | Term | readonly (Literal | Date | Term)[]> & {
      /** A date such as `2027-01-31`, or a time in ISO 8601. SOQL does not quote these. */
      date(text: string): Term;
      /** The name of a field or an object. Take it from an `enum`, since it decides what is read. */
      field(name: string): Term;
    };
    /** Builds SOSL: ``sosl`FIND {${words}} RETURNING Contact(Id)` ``. Outside the braces, values are as in `soql`. */
    sosl: Builder<Literal | Date | Term | readonly (Literal | Date | Term)[]>;
    /** Builds Oracle Fusion's `q`: ``oracleQ`InvoiceNumber = ${number}` ``. Text is quoted, and an array becomes a list. */
    oracleQ: Builder<Literal | readonly Literal[]>;
    /** Builds Oracle Fusion's `finder`: ``oracleFinder`ByNumber;Number=${number}` ``. A value with `;`, `,` or `=` is an error. */
    oracleFinder: Builder<string | number>;
    /** Builds a Zendesk search: ``zendeskSearch`type:ticket requester:${email} ${words}` ``. No value can add an operator. */
    zendeskSearch: Builder<string | number>;
  }

  type Builder<Part> = (text: TemplateStringsArray, ...values: Part[]) => string;
  type Literal = string | number | boolean | null;
  interface Term {
    readonly text: string;
  }

  /** Stands for a downloaded file, whose bytes stay outside the sandbox. Pass it whole as `data` to upload it, once. */
  interface FileHandle {
    readonly filename: string;
    readonly mimeType: string;
    readonly sizeBytes: number;
  }

  interface Connection {
    http: {
      /**
       * Sends a request to the connection, which adds its own credential. A reply other than 2xx throws an
       * error with `status`. One call may make 10 requests.
       */
      request<Data = any>(options: Request): Promise<Reply<Data>>;
    };
  }

  interface Request {
    /** GET if left out. GET and HEAD read; the others write, but for the searches that the policy names. */
    method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS" | (string & {});
    /** Relative to the connection's base URL, with no `?`. Put each value through `encodeURIComponent`. */
    path: string;
    /** The query. An array repeats its key; `null` and `undefined` leave it out. */
    params?: Record<string, Param | readonly Param[]>;
    headers?: Record<string, string | undefined>;
    /** Sent as JSON, or as a form if `Content-Type` is `application/x-www-form-urlencoded`. At most 256 KiB. A `FileHandle` uploads its file. */
    data?: unknown;
    /** `"json"` if left out. `"file"` gives a `FileHandle` as `data`, on a connection that moves files. */
    responseType?: "json" | "text" | "file" | (string & {});
  }

  type Param = string | number | boolean | null | undefined;

  interface Reply<Data = any> {
    ok: true;
    status: number;
    /** The reply headers that the connection's policy passes, in lower case. */
    headers: Record<string, string | undefined>;
    /** `null` for an empty reply, and text for one that is not JSON. Integers beyond 2^53 arrive as strings. */
    data: Data;
  }

  /** The type of the values that a JSON Schema allows. What it cannot tell is `any`. */
  type Value<Schema> = Schema extends { const: infer Only }
    ? Only
    : Schema extends { enum: readonly (infer Choice)[] }
      ? Choice
      : Schema extends { type: infer Type }
        ? ValueOfType<Type extends readonly (infer Each)[] ? Each : Type, Schema>
        : any;

  type ValueOfType<Type, Schema> = Type extends "string"
    ? string
    : Type extends "number" | "integer"
      ? number
      : Type extends "boolean"
        ? boolean
        : Type extends "null"
          ? null
          : Type extends "array"
            ? (Schema extends { items: infer Item } ? Value<Item> : any)[]
            : Schema extends { properties: infer Fields }
              ? ObjectValue<Fields, AlwaysPresent<Schema, Fields>, OtherFields<Schema>>
              : Record<string, any>;

  type AlwaysPresent<Schema, Fields> =
    | (Schema extends { required: readonly (infer Name)[] } ? Name : never)
    | { [Name in keyof Fields]: Fields[Name] extends { default: unknown } ? Name : never }[keyof Fields];

  type OtherFields<Schema> = Schema extends { patternProperties: object }
    ? Record<string, any>
    : Schema extends { additionalProperties: false }
      ? unknown
      : Record<string, any>;

  type ObjectValue<Fields, Present, Others> = {
    -readonly [Name in keyof Fields as Name extends Present ? Name : never]: Value<Fields[Name]>;
  } & {
    -readonly [Name in keyof Fields as Name extends Present ? never : Name]?: Value<Fields[Name]>;
  } extends infer Listed
    ? { [Name in keyof Listed]: Listed[Name] } & Others
    : never;
}

interface Error {
  /** The HTTP status, on an error thrown by `connection.http.request`. */
  status?: number;
}

/** Output is shown by Run and kept in the activity log. Agents never see it. */
declare const console: Record<"log" | "info" | "debug" | "warn" | "error", (...values: unknown[]) => void>;

// JavaScript lets these convert whatever they are given, and everyday code relies on it.
declare function parseInt(value: unknown, radix?: number): number;
declare function parseFloat(value: unknown): number;
declare function isNaN(value: unknown): boolean;

declare function atob(base64: string): string;
declare function btoa(bytes: string): string;

declare class URL {
  constructor(url: string | URL, base?: string | URL);
  static canParse(url: string | URL, base?: string | URL): boolean;
  static parse(url: string | URL, base?: string | URL): URL | null;
  hash: string;
  host: string;
  hostname: string;
  href: string;
  readonly origin: string;
  password: string;
  pathname: string;
  port: string;
  protocol: string;
  search: string;
  readonly searchParams: URLSearchParams;
  username: string;
  toJSON(): string;
}

declare class URLSearchParams {
  constructor(init?: string | Record<string, any> | Iterable<readonly any[]>);
  readonly size: number;
  append(name: string, value: unknown): void;
  delete(name: string, value?: string): void;
  entries(): IterableIterator<[string, string]>;
  forEach(visit: (value: string, name: string) => void): void;
  get(name: string): string | null;
  getAll(name: string): string[];
  has(name: string, value?: string): boolean;
  keys(): IterableIterator<string>;
  set(name: string, value: unknown): void;
  sort(): void;
  values(): IterableIterator<string>;
  [Symbol.iterator](): IterableIterator<[string, string]>;
}
