import { once } from 'node:events'
import { createServer } from 'node:http'
import { PassThrough } from 'node:stream'
import { text } from 'node:stream/consumers'
import { expect, it, onTestFinished } from 'vitest'
import { requestLoopback } from '../../../plugins/lib/loopback-request.ts'

it('finishes an upload that the server answers early, and then closes its connection', async () => {
  const server = createServer((request, response) => {
    request.on('data', (chunk) => (uploadedBody += chunk))
    response.end('early')
  })
  let uploadedBody = ''
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  server.keepAliveTimeout = 120_000
  const connection = once(server, 'connection')

  const body = new PassThrough()
  body.write('first,')
  expect(await text(await requestLoopback(`http://127.0.0.1:${server.address().port}`, { body }))).toBe('early')
  const [socket] = await connection
  body.end('second')
  await expect.poll(() => [uploadedBody, socket.closed]).toEqual(['first,second', true])
})
