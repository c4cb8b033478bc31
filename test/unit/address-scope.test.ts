import * as fc from "fast-check";
import { expect, test } from "vitest";
import { scopeAfterRedirect, scopeOf } from "../../main/egress/address-scope.ts";
import { documentUrl, redirectTarget } from "../../main/egress/fetch-document.ts";

const SCOPES = {
  public: "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.128.0.0 169.255.0.0 2606:4700::1 64:ff9b::808:808",
  private:
    "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 " +
    "fd00::1 fec0::1 ff02::1 2001::1 ::ffff:10.0.0.1 2002:c0a8:101::",
  local: "127.0.0.1 127.9.9.9 0.0.0.0 169.254.169.254 ::1 :: fe80::1%eth0 ::ffff:7f00:1 64:ff9b::a9fe:a9fe",
};

test.each(Object.entries(SCOPES).flatMap(([scope, all]) => all.split(" ").map((address) => [address, scope])))(
  "%s is %s",
  (address, scope) => expect(scopeOf(address)).toBe(scope),
);

test("an IPv4 address inside an IPv6 one keeps its scope", async () => {
  await fc.assert(
    fc.property(fc.ipV4(), (address) => {
      const hex = Buffer.from(address.split(".").map(Number)).toString("hex").replace(/^..../, "$&:");
      const wrapped = [`::ffff:${hex}`, `::ffff:0:${hex}`, `64:ff9b::${hex}`, `2002:${hex}::1`];
      expect(wrapped.map(scopeOf)).toEqual(wrapped.map(() => scopeOf(address)));
      expect(scopeOf(`::${hex}`)).not.toBe("public");
    }),
  );
});

test.each([
  ["public", ["8.8.8.8"], "public"],
  ["public", ["10.0.0.1"], null],
  ["public", ["8.8.8.8", "127.0.0.1"], null],
  ["public", [], null],
  ["private", ["10.0.0.1"], "private"],
  ["private", ["169.254.169.254"], null],
  ["local", ["127.0.0.1"], "local"],
  ["local", ["127.0.0.1", "8.8.8.8"], "public"],
])("from a %s page, a host at %j gives %s", (from, addresses, scope) => {
  expect(scopeAfterRedirect(from, addresses)).toBe(scope);
});

test.each(["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "①②⑦.0.0.1"])("%s is read as the address it is", (host) => {
  expect(redirectTarget(new URL("https://docs.example.com"), `//${host}/`).hostname).toBe("127.0.0.1");
});

test.each([
  ["file:///etc/passwd", "other than a plain web address"],
  ["https://me:secret@docs.example.com/", "other than a plain web address"],
  [undefined, "other than a plain web address"],
  ["http://docs.example.com/next", "which is not HTTPS"],
])("a redirect to %s is refused", (location, message) => {
  expect(() => redirectTarget(new URL("https://docs.example.com"), location)).toThrow(message);
});

test("an address is read as people paste it", () => {
  expect(documentUrl(" docs.example.com/api?v=2#notes\n").href).toBe("https://docs.example.com/api?v=2");
  expect(() => documentUrl("file:///etc/passwd")).toThrow("Enter a web address");
  expect(() => documentUrl("https://me:secret@docs.example.com")).toThrow("Take the user name and password out");
});
