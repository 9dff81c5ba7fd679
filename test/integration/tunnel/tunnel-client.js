#!/usr/bin/env node
// A mock of OpenAI's tunnel-client 0.0.23. As in the real program, /readyz reports local state only, and a failed poll
// of the control plane, 401 included, is retried indefinitely. What is posted to /mcp is forwarded as the tunnel would
// forward it, within the hosted size limit. MOCK_TUNNEL_VERSION=old leaves out /health/control-plane.
// /about, /offline, /online, /unready, /unresponsive and /crash are for tests.
import { writeFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { parseArgs } from 'node:util'

const FLAGS = [
  'control-plane.tunnel-id',
  'mcp.server-url',
  'mcp.extra-headers',
  'mcp.max-concurrent-requests',
  'health.listen-addr',
  'health.url-file',
]
const options = Object.fromEntries(FLAGS.map((flag) => [flag, { type: 'string' }]))
const { values: flags, positionals } = parseArgs({
  options: { ...options, explain: { type: 'boolean' } },
  allowPositionals: true,
})
const key = process.env.CONTROL_PLANE_API_KEY
const isKeyAccepted = key === 'sk-right-key'
if (positionals.join() === 'doctor' && flags['control-plane.tunnel-id'] && flags['mcp.server-url']) {
  console.log(`tunnel ${flags['control-plane.tunnel-id']}, server ${flags['mcp.server-url']}`)
  if (!isKeyAccepted) console.error(`FAIL control plane refused the key ${key}`)
  process.exit(isKeyAccepted ? 0 : 2)
}
if (positionals.join() !== 'run' || !/^tunnel_[\da-z]+$/.test(flags['control-plane.tunnel-id'])) {
  console.error(`invalid configuration, with the key ${key}`)
  process.exit(1)
}
if (!isKeyAccepted) console.error(`poll failed: 401 for the key ${key}`)

const MAX_RESPONSE_BYTES = 10 * 1024 * 1024
const isOldVersion = process.env.MOCK_TUNNEL_VERSION === 'old'
let isOnline = true
let lastPollSeconds = 0

function getControlPlaneHealth() {
  if (isOnline && isKeyAccepted) return { status: 'ok', state: 'polling' }
  return { status: 'degraded', state: 'backoff', reason_code: isOnline ? 'unauthorized' : 'network_error' }
}

function formatMetrics() {
  if (isOnline && isKeyAccepted) lastPollSeconds = Date.now() / 1000
  const name = 'commands_poll_last_successful_timestamp_seconds'
  return `# TYPE ${name} gauge\n${name}{otel_scope_name="control plane"} ${lastPollSeconds.toExponential()}\n`
}

async function relayResponse(upstreamResponse, response) {
  const body = await buffer(upstreamResponse)
  if (body.length > MAX_RESPONSE_BYTES) response.writeHead(413).end()
  else response.writeHead(upstreamResponse.statusCode, upstreamResponse.headers).end(body)
}

const [, header, variable] = /^(.+): env:(.+)$/.exec(flags['mcp.extra-headers'])
let readyStatusCode = 200

const server = createServer((incoming, response) => {
  const routes = {
    '/readyz': () => (readyStatusCode ? response.writeHead(readyStatusCode).end() : response.destroy()),
    '/health/control-plane': () =>
      isOldVersion ? response.writeHead(404).end() : response.end(JSON.stringify(getControlPlaneHealth())),
    '/metrics': () => response.end(formatMetrics()),
    '/offline'() {
      isOnline = false
      response.end()
    },
    '/online'() {
      isOnline = true
      response.end()
    },
    '/about': () => response.end(JSON.stringify({ pid: process.pid, argv: process.argv, flags, env: process.env })),
    '/unready'() {
      process.stdout.write('MCP probe failed\n', () => {
        readyStatusCode = 503
        response.end()
      })
    },
    '/unresponsive'() {
      readyStatusCode = 0
      response.end()
    },
    '/crash': () => response.end(() => process.exit(2)),
    '/mcp'() {
      const { host: _, ...headers } = incoming.headers
      const requestOptions = { method: incoming.method, headers: { [header]: process.env[variable], ...headers } }
      const relay = (upstreamResponse) => relayResponse(upstreamResponse, response).catch(() => response.destroy())
      incoming.pipe(request(flags['mcp.server-url'], requestOptions, relay).on('error', () => response.destroy()))
    },
  }
  routes[incoming.url]()
})
const [host, port] = flags['health.listen-addr'].split(':')
server.listen(Number(port), host, () =>
  writeFileSync(flags['health.url-file'], `http://${host}:${server.address().port}\n`),
)
