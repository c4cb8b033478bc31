// A bare V8 context has no web APIs.
import atob from "core-js-pure/stable/atob";
import btoa from "core-js-pure/stable/btoa";
import URL from "core-js-pure/stable/url";
import URLSearchParams from "core-js-pure/stable/url-search-params";

Object.assign(globalThis, { URL, URLSearchParams, atob, btoa });
