// A minimal server for a waiting agent, as plain `http` or through the `mcp` SDK: it holds the call for
// some seconds, or until a POST to /send. Given a file, it first commits what was sent, as one synced row.
import { createServer } from 'node:http'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, Server } from '@modelcontextprotocol/server'
import Sqlite from 'better-sqlite3'

const [kind, seconds, file] = process.argv.slice(2)
const TABLE = 'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE messages (text)'
const insert = file && new Sqlite(file).exec(TABLE).prepare('INSERT INTO messages VALUES (?)')
let resolveLatestWait

function waitForMessage() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, seconds * 1000, '')
    resolveLatestWait = (text) => {
      clearTimeout(timer)
      resolve(text)
    }
  })
}

function handleSend(request, response) {
  request.once('data', (bytes) => {
    const { text } = JSON.parse(bytes)
    insert?.run(text)
    resolveLatestWait(text)
    // The agent is answered first.
    setImmediate(() => response.end('{}'))
  })
}

async function handlePlainWait(request, response) {
  request.resume()
  response.flushHeaders()
  response.end(JSON.stringify({ text: await waitForMessage() }))
}

function createMcpServer() {
  const server = new Server({ name: 'bare', version: '1' }, { capabilities: { tools: {} } })
  server.setRequestHandler('tools/call', async () => ({ content: [{ type: 'text', text: await waitForMessage() }] }))
  return server
}

const handleWait =
  kind === 'mcp'
    ? toNodeHandler(createMcpHandler(createMcpServer, { responseMode: 'sse', keepAliveMs: 0 }))
    : handlePlainWait
const server = createServer((request, response) =>
  (request.url === '/send' ? handleSend : handleWait)(request, response),
)
server.listen(0, '127.0.0.1', () => console.log(server.address().port))
