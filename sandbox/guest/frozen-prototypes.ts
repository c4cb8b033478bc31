// Gives a tool that changes a built-in prototype an error at that line, rather than odd behaviour further on.

const FROZEN_TYPES = [Object, Function, Error, Array, String, Number, Boolean, Promise, Map, Set, Date];

keepOverridable(Object.prototype, Object.getOwnPropertyNames(Object.prototype));
keepOverridable(Error.prototype, ["name", "message", "constructor", "toString"]);
keepOverridable(Function.prototype, ["constructor", "toString"]);
for (const type of FROZEN_TYPES) Object.freeze(type.prototype);
// Freezing this one would take every regular expression off the engine's fast path.
Object.preventExtensions(RegExp.prototype);

/** Without this, a frozen prototype would also forbid `counts["constructor"] = 1` and `error.name = "Mine"`. */
function keepOverridable(prototype: object, names: string[]): void {
  for (const name of names) {
    if (name === "__proto__") continue;
    const inherited: unknown = Reflect.get(prototype, name);
    Object.defineProperty(prototype, name, {
      get: () => inherited,
      set(this: object, value: unknown) {
        if (this === prototype) throw new TypeError(`Cannot change ${name}: built-in prototypes are frozen.`);
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
}

export {};
