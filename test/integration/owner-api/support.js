import { once } from 'node:events'
import { onTestFinished } from 'vitest'
import { WebSocket } from 'ws'

export async function openSocket(service, authFrame, options) {
  const socket = new WebSocket(`ws://127.0.0.1:${service.owner().port}/api/events`, options)
  const frames = []
  socket.on('message', (frame) => frames.push(JSON.parse(frame)))
  await once(socket, 'open')
  onTestFinished(() => socket.terminate())
  if (authFrame) socket.send(JSON.stringify(authFrame))
  return { socket, frames }
}
