// Shows a terminal's permission prompts as approval cards, and returns the owner's decisions.
import type { Logger } from '../../../../kernel/index.ts'
import type { ApprovalRequest, Approvals, TerminalConnection } from '../../../contracts/index.ts'

export interface ApprovalRelay {
  /** Resolves when the card has been removed, for any reason. Never rejects. */
  openCard(requestId: string, request: ApprovalRequest): Promise<void>
  withdrawCard(requestId: string): void
  withdrawAllCards(): void
  hasCards(): boolean
}

export function createApprovalRelay(
  chatId: string,
  connection: TerminalConnection,
  approvals: Approvals | undefined,
  log: Logger,
): ApprovalRelay {
  const controllers = new Map<string, AbortController>()

  async function openCard(requestId: string, request: ApprovalRequest): Promise<void> {
    if (controllers.has(requestId)) return
    const controller = new AbortController()
    controllers.set(requestId, controller)
    let response
    try {
      response = await approvals?.requestApproval(chatId, request, controller.signal)
    } catch (err) {
      log.error({ err, chatId }, 'an approval request was not stored')
    }
    if (controller.signal.aborted) return
    controllers.delete(requestId)
    connection.respond(requestId, response)
  }

  function withdrawCard(requestId: string): void {
    controllers.get(requestId)?.abort()
    controllers.delete(requestId)
  }

  return {
    openCard,
    withdrawCard,
    withdrawAllCards: () => controllers.keys().forEach(withdrawCard),
    hasCards: () => controllers.size > 0,
  }
}
