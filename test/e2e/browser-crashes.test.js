import { expect, it } from 'vitest'
import { runEchoAgent, createPairedChat, startServiceWithMock, SLOW_POLL_OPTIONS } from './companion/built-service.js'

const HEALTHY_SWITCHES = { session: 'ok', mentionMs: 30, sendButton: 'ok', acceptMs: 0 }

/** `switches` pause a wake in a phase that `isReached` detects. The prompt may arrive `allowedPromptCounts` times. */
const PHASES = {
  'checking the account': {
    switches: { session: 'hang' },
    isReached: ({ record }) => record.requests.some(({ path }) => path.includes('session')),
    allowedPromptCounts: [1],
  },
  'choosing the connector': {
    switches: { mentionMs: 60_000 },
    isReached: async (site) => (await site.getDrafts()).join().includes('@Backchannel'),
    allowedPromptCounts: [1],
  },
  'typed, before Send': {
    switches: { sendButton: 'disabled' },
    isReached: async (site) => (await site.getDrafts()).join().includes('Message from the owner'),
    allowedPromptCounts: [1],
  },
  'sent, before the answer': {
    switches: { acceptMs: 1500 },
    isReached: ({ record }) => record.sendClicks.length > 0,
    allowedPromptCounts: [0, 1],
  },
  'answered, during the hold': {
    switches: {},
    isReached: ({ record }) => record.prompts.length > 0,
    allowedPromptCounts: [1],
  },
}

it.each(['companion', 'service'])(
  'submits no message twice, and loses none, when the %s is killed in any phase',
  async (killedProcess) => {
    const { site, service } = await startServiceWithMock(
      { approvals: false, agent: runEchoAgent },
      { waitsMs: { hold: 600 } },
    )
    await service.act('browser.install')
    const chat = await createPairedChat(service, site)

    for (const [phase, { switches, isReached, allowedPromptCounts }] of Object.entries(PHASES)) {
      const text = `Text ${phase}.`
      const { pid } = await service.act('browser.status')
      await site.set(switches)
      for (const records of Object.values(site.record)) records.length = 0
      await chat.steer(text)
      await expect.poll(() => isReached(site), { ...SLOW_POLL_OPTIONS, interval: 10 }).toBe(true)

      if (killedProcess === 'companion') process.kill(pid, 'SIGKILL')
      else await service.stop('SIGKILL')
      await site.set(HEALTHY_SWITCHES)
      if (killedProcess === 'service') await service.start()

      // Retry as soon as it is available, to provoke a duplicate send.
      async function isDelivered() {
        await service.act('browser.status')
        const { controls, phase } = await chat.act('wake.status')
        const hasEcho = (await chat.messages()).some(
          (message) => message.role === 'agent' && message.text.includes(text),
        )
        if (hasEcho) return !['preparing', 'sending'].includes(phase)
        if (controls.includes('retry') || controls.includes('continue')) await chat.act('wake.retry').catch(() => {})
        return false
      }
      await expect.poll(isDelivered, { ...SLOW_POLL_OPTIONS, interval: 300 }).toBe(true)
      await site.idle()
      const countWithText = (list) => list.filter((entry) => entry.text.includes(text)).length
      expect(allowedPromptCounts, phase).toContain(countWithText(site.record.prompts))
      expect(countWithText(site.record.sendClicks), phase).toBe(1)
      expect((await service.act('browser.status')).pid === pid, phase).toBe(killedProcess === 'service')
    }
  },
)
