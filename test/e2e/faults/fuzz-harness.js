import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { createAuthHeader, MCP_HEADERS } from './support.js'

export const RUNS = Number(process.env.RUNS ?? 20)
export const TEST_OPTIONS = { timeout: RUNS * 30_000 }

/** Sends requests to the test kernel `service`, and collects each internal error and each logged error in `failures`. */
export function createFuzzHarness(service) {
  async function postRequest({ origin, token }, path, body) {
    let isSettled = false
    const headers = { ...MCP_HEADERS, ...createAuthHeader(token) }
    const result = fetch(origin + path, { method: 'POST', headers, body }).then(async (response) => ({
      status: response.status,
      text: await response.text(),
    }))
    const settled = result.finally(() => (isSettled = true))
    // Advancing the clock times out waits, and fires the timers that earlier inputs scheduled.
    for (;;) {
      await Promise.race([settled, sleep(10)])
      if (isSettled) break
      service.clock.advance(60_000)
    }
    return result
  }

  const failures = []
  function recordFailure(label, input, { status, text }) {
    const errors = service.logged.splice(0).filter(({ level }) => level >= 50)
    if (errors.length === 0 && status < 500 && !/code\\?":(\\?"internal|-32603)/.test(text)) return
    failures.push(`${label} ${JSON.stringify(input).slice(0, 300)}: ${errors[0]?.err?.stack ?? text}`.slice(0, 900))
  }

  async function expectHealthyService() {
    await service.clock.pass(5000)
    await service.restart()
    for (const { id } of (await service.act('chat.list')).chats) await service.act('chat.view', { chatId: id })
    recordFailure('a restart', {}, { status: 200, text: '' })
    expect(failures.slice(0, 8)).toEqual([])
  }
  return { postRequest, recordFailure, failures, expectHealthyService }
}
