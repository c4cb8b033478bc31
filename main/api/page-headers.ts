const CONTENT_SECURITY_POLICY = {
  "default-src": "'none'",
  "script-src": "'self'",
  "worker-src": "'self'",
  "connect-src": "'self'",
  "font-src": "'self'",
  // Monaco draws its underlines as data: images, and writes its theme into style elements.
  "img-src": "'self' data:",
  "style-src": "'self' 'unsafe-inline'",
  "base-uri": "'none'",
  "form-action": "'none'",
  "frame-ancestors": "'none'",
};

/** Sent with every file of the UI, in the desktop window and in a browser. */
export const PAGE_HEADERS: Record<string, string> = {
  "content-security-policy": Object.entries(CONTENT_SECURITY_POLICY)
    .map((directive) => directive.join(" "))
    .join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};
