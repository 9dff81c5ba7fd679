// A mock MCP server whose tools simulate faults. It uses the version 1 SDK, as most servers do. Run as a script, it
// serves stdio.
import { spawn } from 'node:child_process'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

const createJsonResult = (value) => ({
  content: [{ type: 'text', text: JSON.stringify(value) }],
  structuredContent: value,
})

export const SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { count: { type: ['integer', 'null'], default: 3 } },
  properties: { count: { $ref: '#/$defs/count' } },
}

export function createUpstream() {
  const server = new Server({ name: 'upstream', version: '1' }, { capabilities: { tools: { listChanged: true } } })
  const counters = { listCount: 0, blockedCount: 0, cancelledCount: 0 }
  let unblockCall = () => {}
  let sendProgress
  const tools = {
    echo: (args, { _meta }) => createJsonResult({ args, metaKeys: Object.keys(_meta ?? {}) }),
    give: (result) => result,
    get_process_info: () =>
      createJsonResult({ pid: process.pid, cwd: process.cwd(), argv: process.argv.slice(2), env: process.env }),
    refuse: ({ text }) => Promise.reject(new Error(text)),
    async block(_, { signal, sendNotification, _meta: { progressToken } }) {
      counters.blockedCount++
      sendProgress = (params) =>
        sendNotification({ method: 'notifications/progress', params: { ...params, progressToken } })
      signal.addEventListener('abort', () => counters.cancelledCount++)
      await new Promise((resolve) => (unblockCall = resolve))
      await sendProgress({ progress: 100, total: 100 })
      return createJsonResult({ unblocked: true })
    },
    get_counters: () => createJsonResult(counters),
    async report_progress(params) {
      await sendProgress(params)
      return createJsonResult({})
    },
    unblock() {
      unblockCall()
      return createJsonResult({})
    },
    crash: () => new Promise(() => process.stderr.write(`bad key ${process.env.KEY}\n`, () => process.exit(3))),
    freeze: () => process.kill(process.pid, 'SIGSTOP'),
    /** Makes this process and a child process ignore SIGTERM. */
    ignore_sigterm() {
      process.on('SIGTERM', () => {})
      setInterval(() => {}, 1000)
      return createJsonResult({
        pids: [process.pid, spawn('sh', ['-c', 'trap "" TERM; exec sleep 120'], { stdio: 'inherit' }).pid],
      })
    },
    write_invalid_stdout() {
      process.stdout.write('starting…\n{"level":"info"}\n')
      return createJsonResult({ written: true })
    },
    async add_tool({ name, ...definition }) {
      tools[name] = Object.assign(() => createJsonResult({ name }), { definition })
      await server.sendToolListChanged()
      return createJsonResult({})
    },
  }
  tools.echo.definition = {
    inputSchema: SCHEMA,
    annotations: { readOnlyHint: true },
    _meta: { 'openai/outputTemplate': 'ui://x' },
  }
  server.setRequestHandler(ListToolsRequestSchema, async () => {
    counters.listCount++
    if (process.env.NOTIFY_ON_LIST) await server.sendToolListChanged()
    const toToolDefinition = ([name, { definition }]) => ({ name, inputSchema: { type: 'object' }, ...definition })
    return { tools: Object.entries(tools).map(toToolDefinition) }
  })
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => tools[params.name](params.arguments, extra))
  return server
}

if (process.argv[1] === import.meta.filename) await createUpstream().connect(new StdioServerTransport())
