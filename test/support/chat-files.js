import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'

/** A file in a chat's directory. Each poll advances the fake clock, so that the service's timers run. */
export function openChatFile(service, chat, name) {
  const directory = join(service.home, 'chats', chat.chatId)
  const path = join(directory, name)
  const read = () => (existsSync(path) ? readFileSync(path, 'utf8') : '')
  const poll = (getValue) =>
    expect.poll(
      () => {
        service.clock.advance(500)
        return getValue()
      },
      { interval: 30 },
    )
  return {
    path,
    directory,
    read,
    poll,
    waitForText: (text) => poll(read).toContain(text),
    listEditedCopies: () =>
      readdirSync(directory)
        .filter((file) => file.includes('.edited-'))
        .map((file) => readFileSync(join(directory, file), 'utf8')),
  }
}
