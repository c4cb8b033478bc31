/** An error that comes before any JSON-RPC request is taken up, in the form that clients expect. */
export function rpcError(status: number, message: string, code = -32000): Response {
  const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
  return Response.json({ jsonrpc: "2.0", error: { code, message }, id: null }, { status, headers });
}
