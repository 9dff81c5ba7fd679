/** What `backchannel mcp` adds to the `_meta` of each tool call. */
export const StdioMeta = {
  /** Identifies the conversation. */
  session: 'backchannel/session',
  /** The client's working directory. */
  directory: 'backchannel/folder',
  /**
   * The signature from `connection.addFolder`, which proves that one of the owner's processes supplied that directory.
   */
  directoryGrant: 'backchannel/folder-grant',
  /** The client name, which a client of the 2025 protocol sends only in its handshake. */
  client: 'backchannel/client',
  /** Always `true`, and also on `tools/list`. */
  isRelayed: 'backchannel/relayed',
} as const

/** The agent route to which `backchannel mcp` posts once, when it has found the service. */
export const RELAY_START_ROUTE = 'relay-start'

/** What `OwnerApi.sign` signs to let a conversation that runs in `directory` use its unshared project. */
export const buildDirectoryGrantSubject = (directory: string): string => `directory-grant:${directory}`
