import { getErrorMessage } from '../../../../kernel/index.ts'
import type { Clock, Driver, DriverStatus, Wake, WakeOutcome } from '../../../contracts/index.ts'
import { ADDRESS_EXAMPLE, parseConversationId, parseAddress } from './address.ts'
import type { CompanionController } from './controller.ts'

/** Covers the hold after Send and the cleanup. */
const CANCEL_TIMEOUT_MS = 20_000
const RECOVER_TIMEOUT_MS = 90_000

/** Pairing can be verified even if the browser exited before the conversation's address was read. */
const MISSING_ADDRESS_OUTCOME: WakeOutcome = {
  kind: 'unsent',
  reason: 'needs_owner',
  message: "The conversation's address is not known. Paste it under Pairing.",
}

export function createDriver(controller: CompanionController, clock: Clock): Driver {
  /** Disconnects after `delayMs`, so that an unresponsive companion cannot block later wakes. */
  const scheduleDetach = (delayMs: number): (() => void) => clock.after(delayMs, controller.detach)

  /** Reads the outcome that the companion stores before each irreversible step of a wake. */
  async function recoverWake({ id }: { id: string }): Promise<WakeOutcome | undefined> {
    const cancelTimeout = scheduleDetach(RECOVER_TIMEOUT_MS)
    try {
      await controller.ensureRunning()
      return await controller.callCompanion('recover', { id })
    } catch {
      return undefined
    } finally {
      cancelTimeout()
    }
  }

  async function runWake(wake: Wake): Promise<WakeOutcome> {
    const { id, address, model, effort, isPairing, isManual, isPatient, signal } = wake
    const conversationId = address && parseConversationId(address)
    const wakeRequest = { id, conversationId, model, effort, isPairing, isManual, isPatient }
    let stage = 'preparing' as 'preparing' | 'committing' | 'committed'
    let cancelTimeout = (): void => {}
    function onAbort(): void {
      cancelTimeout = scheduleDetach(CANCEL_TIMEOUT_MS)
    }
    function commit(): string {
      stage = 'committing'
      const prompt = wake.commit()
      stage = 'committed'
      return prompt
    }

    signal.addEventListener('abort', onAbort)
    try {
      return await controller.callCompanion('wake', wakeRequest, {
        signal,
        commit,
        report: (phase) => wake.report(phase),
      })
    } catch (error) {
      if (stage === 'committing') throw error
      if (stage === 'preparing') return { kind: 'unsent', reason: 'failed', message: getErrorMessage(error) }
      const recoveredOutcome = signal.aborted ? undefined : await recoverWake(wake)
      return recoveredOutcome ?? { kind: 'uncertain', message: getErrorMessage(error) }
    } finally {
      signal.removeEventListener('abort', onAbort)
      cancelTimeout()
    }
  }

  function getStatus(): DriverStatus {
    const { state, text: message } = controller.getStatus()
    if (state !== 'running') return { state: state === 'starting' ? 'busy' : 'unavailable', message }
    if (controller.getSettings().connectorName) return { state: 'ready' }
    return {
      state: 'unavailable',
      message: 'Enter the exact name under which you added Backchannel to ChatGPT.',
      setting: 'agentChat.automation.connectorName',
    }
  }

  return {
    name: 'browser',
    agents: () => [
      {
        name: 'chatgpt',
        title: 'ChatGPT',
        models: controller.getStatus().models,
        refreshAction: 'browser.refreshModels',
        addressExample: ADDRESS_EXAMPLE,
      },
    ],
    status: getStatus,
    parseAddress: (text) => parseAddress(text, controller.getSettings().launch.origin),
    start: (wakeRequest) => runWake({ ...wakeRequest, address: undefined }),
    wake: async (wakeRequest) => (wakeRequest.address ? runWake(wakeRequest) : MISSING_ADDRESS_OUTCOME),
    recover: recoverWake,
    async unblock({ address, signal }) {
      const conversationId = address && parseConversationId(address)
      return conversationId ? controller.callCompanion('unblock', { conversationId }, { signal }) : undefined
    },
  }
}
