import type { Driver } from '../../contracts/index.ts'

export interface DriverQueue {
  /** A chat that is already queued keeps its position. */
  enqueue(chatId: string, driver: Driver, agent: string): void
  remove(chatId: string): void
  has(chatId: string): boolean
  hasChatsOf(driver: Driver): boolean
}

/** A FIFO queue per driver, with one wake at a time, or one for each chat if `isConcurrent`. The promise from `dispatch` resolves when the driver is free. */
export function createDriverQueue(
  isReady: (agent: string) => boolean,
  dispatch: (chatId: string) => Promise<void> | undefined,
): DriverQueue {
  const queuedChats = new Map<string, { driver: Driver; agent: string }>()
  /** Each busy driver, or the chat id for a concurrent one. */
  const locks = new Set<Driver | string>()

  function processQueue(driver: Driver): void {
    // An agent that is not ready must not block other agents of the same driver.
    const unreadyAgents = new Set<string>()
    for (const [chatId, { driver: chatDriver, agent }] of queuedChats) {
      if (locks.has(driver)) return
      const lock = driver.isConcurrent ? chatId : driver
      if (chatDriver !== driver || locks.has(lock) || unreadyAgents.has(agent)) continue
      if (!isReady(agent)) {
        unreadyAgents.add(agent)
        continue
      }
      queuedChats.delete(chatId)
      locks.add(lock)
      const completion = dispatch(chatId)
      if (!completion) {
        locks.delete(lock)
        continue
      }
      void completion.then(() => {
        locks.delete(lock)
        processQueue(driver)
      })
    }
  }

  return {
    enqueue(chatId, driver, agent) {
      queuedChats.set(chatId, { driver, agent })
      processQueue(driver)
    },
    remove: (chatId) => void queuedChats.delete(chatId),
    has: (chatId) => queuedChats.has(chatId),
    hasChatsOf: (driver) => queuedChats.values().some((entry) => entry.driver === driver),
  }
}
