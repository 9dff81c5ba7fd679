import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'

const TOOL_CALL_TIMEOUT_MS = 600_000

/** The default agent script: calls the tool that a pairing or handoff prompt names. */
export async function followPrompt({ prompt, call }) {
  const text = prompt.replaceAll(/\\([_*])/g, '$1')
  const [, reference] = /automation_verify_pairing\b.*?\breference\W+?([\w-]+)/s.exec(text) ?? []
  const [, continuationToken] = /continue_task\b.*?\bcontinuationToken\W+?([\w-]+)/s.exec(text) ?? []
  if (continuationToken) await call('continue_task', { continuationToken })
  if (reference) await call('automation_verify_pairing', { reference })
  return 'Done.'
}

/** Shares one MCP connection among all conversations, and reconnects when the origin or token changes. */
export function createConnector(mcp) {
  const connections = new Map()

  async function connect(origin, token) {
    const client = new Client({ name: 'mock-chatgpt', version: '1' }, { versionNegotiation: { mode: 'auto' } })
    const requestInit = { headers: { authorization: `Bearer ${token}` } }
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', origin), { requestInit }))
    return { client, tools: (await client.listTools()).tools }
  }

  function getConnection() {
    if (!mcp) throw new Error('The mock site requires the "mcp" option to call tools.')
    const { origin, token } = mcp.agent()
    const key = `${origin} ${token}`
    if (!connections.has(key)) {
      connections.set(key, connect(origin, token))
      connections.get(key).catch(() => connections.delete(key))
    }
    return connections.get(key)
  }

  return {
    isWriteTool: async (tool) =>
      !(await getConnection()).tools.find(({ name }) => name === tool)?.annotations?.readOnlyHint,
    async call(name, args, meta, signal) {
      const { client } = await getConnection()
      const result = await client.callTool(
        { name, arguments: args, _meta: meta },
        { signal, timeout: TOOL_CALL_TIMEOUT_MS },
      )
      return result.structuredContent ?? result
    },
    close: () =>
      Promise.allSettled([...connections.values()].map(async (connecting) => (await connecting).client.close())),
  }
}
