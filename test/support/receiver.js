import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** A loopback server for Apprise's json:// alerts. Set `status` to reject them, or unset it to never respond. */
export async function startReceiver() {
  const receiver = { status: 200, alerts: [], requests: 0 }
  const server = createServer(async (request, response) => {
    const alert = await json(request)
    receiver.requests++
    if (receiver.status === 200) receiver.alerts.push(alert)
    if (receiver.status) response.writeHead(receiver.status).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return Object.assign(receiver, { url: `json://127.0.0.1:${server.address().port}/hush-hush` })
}
