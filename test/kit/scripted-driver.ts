import { BackchannelError, definePlugin, type Plugin } from '../../kernel/index.ts'
import { Clock, DriverChanged, Drivers } from '../../plugins/contracts/index.ts'
import type { DriverStatus, UnsentReason, Wake, WakeOutcome } from '../../plugins/contracts/index.ts'
import type { TestChat } from './clients.ts'
import type { TestKernel } from './kernel.ts'

export interface ScriptedDriver {
  plugin: Plugin
  /** Each wake consumes one item: an outcome to return after the commit, or a handler. If empty, wakes are accepted. */
  script: (WakeOutcome | ((wake: Wake) => Promise<WakeOutcome>))[]
  /** The recorded wakes. One that was never committed has no `prompt`. */
  wakes: (Wake & { at: number; prompt?: string })[]
  /** Each approval poll consumes one item. If empty, the poll returns `undefined`. */
  approvalResults: WakeOutcome[]
  setStatus(status: DriverStatus): void
  /** A new chat that is paired with this driver, and whose agent has just made a call. */
  pairedChat(test: TestKernel): Promise<TestChat>
}

export const createUnsentOutcome = (reason: UnsentReason, extraFields?: { retryAfterMs: number }): WakeOutcome => ({
  kind: 'unsent',
  reason,
  message: `It failed: ${reason}.`,
  ...extraFields,
})

export const getPairingReference = ({ prompt = '' }: { prompt?: string }): string | undefined =>
  /reference (\w+)/.exec(prompt)?.[1]

function parseAddress(text: string): string {
  if (!text.startsWith('room:')) throw new BackchannelError('invalid', 'invalid_address', 'Not a room.')
  return text
}

/** A driver for the agent `bot`, whose addresses are `room:<name>`. */
export function createScriptedDriver(): ScriptedDriver {
  let status: DriverStatus = { state: 'ready' }
  let emitDriverChanged = (): void => {}

  async function runNextScriptStep(wake: Wake, at: number): Promise<WakeOutcome> {
    const record: ScriptedDriver['wakes'][number] = { ...wake, at, prompt: undefined }
    driver.wakes.push(record)
    const commit: Wake['commit'] = (options) => (record.prompt = wake.commit(options))
    const nextOutcome = driver.script.shift() ?? { kind: 'accepted', address: wake.address ?? 'room:new' }
    if (typeof nextOutcome === 'function') return nextOutcome({ ...wake, commit })
    commit()
    return nextOutcome
  }

  const driver: ScriptedDriver = {
    script: [],
    wakes: [],
    approvalResults: [],
    setStatus(next) {
      status = next
      emitDriverChanged()
    },
    async pairedChat(test) {
      const chat = await test.openChat()
      await chat.act('pairing.start', { agent: 'bot', address: 'room:a' })
      await test.clock.pass(0)
      await chat.call('automation_verify_pairing', { reference: getPairingReference(driver.wakes.pop() ?? {}) })
      return chat
    },
    plugin: definePlugin({
      name: 'scripted-driver',
      needs: { clock: Clock },
      setup(ctx, { clock }) {
        emitDriverChanged = () => ctx.call(DriverChanged)
        const wake = (attempt: Wake): Promise<WakeOutcome> => runNextScriptStep(attempt, clock.now())
        const agents = () => [{ name: 'bot', title: 'Bot' }]
        const unblock = async (): Promise<WakeOutcome | undefined> => driver.approvalResults.shift()
        ctx.add(Drivers, { name: 'scripted', agents, status: () => status, parseAddress, start: wake, wake, unblock })
      },
    }),
  }
  return driver
}
