import { createScriptedDriver } from '../kit/index.ts'
import { startService } from './service.js'

export { getPairingReference, createUnsentOutcome } from '../kit/index.ts'

export async function startWithDriver({ config, plugins = [] } = {}) {
  const driver = createScriptedDriver()
  const service = await startService({ config, plugins: [driver.plugin, ...plugins] })
  const pass = (seconds = 0) => service.clock.pass(seconds * 1000)

  async function pairedChat() {
    const chat = await driver.pairedChat(service)
    return Object.assign(chat, {
      status: () => chat.act('wake.status'),
      history: async () => (await chat.act('wake.history')).wakes.reverse().slice(1),
      async runGoal(markdown = 'Ship it') {
        await chat.act('goal.set', { markdown })
        return chat.act('goal.run')
      },
    })
  }
  return { service, driver, pass, pairedChat }
}

/** A paired chat whose agent has been silent for exactly the inactivity timeout. */
export async function startSilentChat(options) {
  const fixture = await startWithDriver(options)
  const chat = await fixture.pairedChat()
  await fixture.pass(240)
  return { ...fixture, chat }
}

/** Responds to `wakeCount` consecutive wakes with one call of `toolName`, followed by the inactivity timeout. */
export async function answerWakes({ chat, pass }, wakeCount, toolName) {
  for (let wakeIndex = 0; wakeIndex < wakeCount; wakeIndex++) {
    await pass(1)
    await chat.call(toolName)
    await pass(240)
  }
}
