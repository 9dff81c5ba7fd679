// Stops that could not be written to the database. Each is stored as an empty file, which usually succeeds on a full
// disk.
import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const FILE_PREFIX = 'pending-stop-'

export interface PendingStops {
  has(chatId: string): boolean
  list(): string[]
  /** Throws if the file cannot be created. The Stop then lasts only until the service exits. */
  add(chatId: string): void
  remove(chatId: string): void
}

export function openPendingStops(dataDirectory: string): PendingStops {
  const getPath = (chatId: string): string => join(dataDirectory, FILE_PREFIX + chatId)
  const fileNames = readdirSync(dataDirectory).filter((name) => name.startsWith(FILE_PREFIX))
  const chatIds = new Set(fileNames.map((name) => name.slice(FILE_PREFIX.length)))

  return {
    has: (chatId) => chatIds.has(chatId),
    list: () => [...chatIds],
    add(chatId) {
      chatIds.add(chatId)
      writeFileSync(getPath(chatId), '', { mode: 0o600, flush: true })
    },
    remove(chatId) {
      if (chatIds.delete(chatId)) rmSync(getPath(chatId), { force: true })
    },
  }
}
