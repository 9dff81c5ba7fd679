// `npm run dev`: the service from source with restart on change, and the UI with hot reload, on a temporary data directory.
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs'
import { createServer as createTcpServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { execa } from 'execa'
import { createLogger, createServer } from 'vite'
import { ENDPOINT_FILE_NAMES, readEndpointFile } from '../plugins/lib/endpoint-file.ts'

/** The ports are fixed for the whole run, so that the proxy and agents find the service again after a restart. */
async function findFreePorts(count) {
  const servers = Array.from({ length: count }, () => createTcpServer().listen(0, '127.0.0.1'))
  await Promise.all(servers.map((server) => once(server, 'listening')))
  const ports = servers.map((server) => server.address().port)
  await Promise.all(servers.map((server) => server[Symbol.asyncDispose]()))
  return ports
}

// The workspace root is a sibling of the data directory, so both are created in the temporary directory.
using temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'backchannel-dev-'))
const dataDirectory = join(temporaryDirectory.path, 'data')
const [agentPort, ownerPort] = await findFreePorts(2)
mkdirSync(dataDirectory)
writeFileSync(join(dataDirectory, 'config.json'), JSON.stringify({ port: agentPort, agentChat: { port: ownerPort } }))

// The app reconnects while the service restarts, and Vite would log each refused attempt.
const logger = createLogger('warn')
const logError = logger.error
logger.error = (message, options) => {
  if (options?.error?.code !== 'ECONNREFUSED') logError(message, options)
}

const target = `http://127.0.0.1:${ownerPort}`
const uiServer = await createServer({
  root: 'ui',
  customLogger: logger,
  server: { host: '127.0.0.1', proxy: { '/api/': { target, ws: true }, '^/(files|modules)/': { target } } },
})
await uiServer.listen()

// The service's startup message links to the built UI, so its standard output is dropped.
const service = execa(process.execPath, ['--watch', '--watch-preserve-output', 'bin.ts', 'serve'], {
  env: { BACKCHANNEL_HOME: dataDirectory },
  stdio: ['ignore', 'ignore', 'inherit'],
  reject: false,
})
let isStopping = false
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    isStopping = true
    service.kill()
  })
}

const hasStarted = () => existsSync(join(dataDirectory, ENDPOINT_FILE_NAMES.owner))
while (!isStopping && !hasStarted()) await setTimeout(50)
if (hasStarted()) {
  console.log(
    `App, with hot reload:  ${uiServer.resolvedUrls.local[0]}#${readEndpointFile(dataDirectory, 'owner').token}`,
  )
  console.log(`A scripted agent:      BACKCHANNEL_HOME=${dataDirectory} node bin.ts demo`)
}

await service
await uiServer.close()
