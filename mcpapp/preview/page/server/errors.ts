/** No MCP server answered. Trying again may help. */
export class Unreachable extends Error {}

export class SignInNeeded extends Error {
  /** The WWW-Authenticate header, if there was one. */
  readonly challenge: string | null;

  constructor(message: string, challenge: string | null) {
    super(message);
    this.challenge = challenge;
  }
}

/** The server no longer knows the session, and so has not run the request. */
export class SessionEnded extends Error {}

/** A JSON-RPC error. */
export class RPCError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

/** Whether the server itself turned a request down. After any other failure it may have run the request. */
export function isRefusal(error: Error): boolean {
  return error instanceof RPCError || error instanceof SignInNeeded || error instanceof SessionEnded;
}

export const invalidParams = -32602;
