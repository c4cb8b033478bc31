// The query builders in a handler's second argument. Each is a template tag: the text is the author's, and the
// values may be an agent's.
export { oracleFinder, oracleQ } from "./oracle.ts";
export { soql, sosl } from "./salesforce.ts";
export { zendeskSearch } from "./zendesk.ts";
