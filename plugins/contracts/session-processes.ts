/** A child process that exchanges one JSON object per line. The session manager owns its lifetime. */
export interface JsonProcess {
  /** Does nothing after the process has exited. */
  send(message: object): void
  /** Ends when the process exits. Lines that are not JSON objects, such as banners, are omitted. */
  messages: AsyncIterable<object>
}

export interface ProcessOptions {
  /** From the config file. Throw a `SessionError` that names any argument that cannot be applied. */
  extraArgs: string[]
  /** The values that the process gets for the adapter's `credentialVariables`. Keep them out of `args`. */
  credentials?: Record<string, string | undefined>
  /** Starts `program`. Call it once. `variables` are added to its environment; `undefined` removes one. */
  spawn(args: string[], variables?: Record<string, string | undefined>): Promise<JsonProcess>
}
