export const jsonBody = (schema, type = "application/json") => ({ required: true, content: { [type]: { schema } } });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });

/** An OpenAPI 3.0 document whose operations are given as `"GET /path"`. */
export function openApi(operations, rest = {}) {
  const paths = {};
  for (const [route, operation] of Object.entries(operations)) {
    const [method, path] = route.split(" ");
    (paths[path] ??= {})[method.toLowerCase()] = { responses: { 204: { description: "Done" } }, ...operation };
  }
  const servers = [{ url: "https://billing.example/ops/v3" }];
  return { openapi: "3.0.3", info: { title: "Billing", version: "1" }, servers, paths, ...rest };
}
