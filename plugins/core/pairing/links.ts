// Links a chat to a driver's conversation. Each write runs inside a transaction.
import { randomUUID } from 'node:crypto'
import { BackchannelError, type PluginContext } from '../../../kernel/index.ts'
import { PairingChanged } from '../../contracts/index.ts'
import type {
  AgentChoice,
  Chat,
  Clock,
  Conversations,
  Db,
  DriverRegistry,
  PairingLink,
  Queue,
} from '../../contracts/index.ts'
import { validateAgentChoice } from './agent-choice.ts'
import type { PendingHandoffs } from './pending-handoffs.ts'
import type { LinkRow, LinkStore } from './store.ts'
import { hashSecret, generateSecret, type TokenStore } from './tokens.ts'
import { buildHandoffPrompt, buildVerificationPrompt } from './prompts.ts'

const REFERENCE_TTL_MS = 60 * 60_000

export interface PairingDependencies {
  ctx: PluginContext
  db: Db
  clock: Clock
  chat: Chat
  queue: Queue
  conversations: Conversations
  driverRegistry: DriverRegistry
  tokens: TokenStore
  links: LinkStore
  pendingHandoffs: PendingHandoffs
}

export function saveLink({ ctx, links, chat }: PairingDependencies, row: LinkRow): PairingLink {
  links.save(row)
  chat.refresh(row.chatId)
  ctx.call(PairingChanged, { chatId: row.chatId })
  return row.link
}

export function getPairing({ links, chat }: PairingDependencies, chatId: string): PairingLink | undefined {
  const row = links.get(chatId)
  if (!row || row.generation === chat.summary(chatId).generation) return row?.link
  return { ...row.link, state: 'lapsed', problem: undefined, earlierAddress: undefined }
}

function requireLinkRow({ links, chat }: PairingDependencies, chatId: string): LinkRow {
  const row = links.get(chat.summary(chatId).id)
  if (row) return row
  throw new BackchannelError('conflict', 'not_paired', 'This chat is not paired. Pair it first.')
}

export function startPairing(
  dependencies: PairingDependencies,
  chatId: string,
  choice: AgentChoice,
  addressInput?: string,
): PairingLink {
  const { driverRegistry, chat, conversations } = dependencies
  const { driver, offer } = validateAgentChoice(driverRegistry, choice)
  const isNew = addressInput === undefined
  if (isNew ? !driver.start : !driver.parseAddress) {
    const message = isNew
      ? `${offer.title} cannot be started from here. Give the address of its conversation.`
      : `${offer.title} has no address. Backchannel wakes only those of its conversations that it has started.`
    throw new BackchannelError('invalid', 'invalid_address', message)
  }
  const address = isNew ? undefined : driver.parseAddress!(addressInput.trim(), offer.name)
  const hadConversation = conversations.hasConversation(chat.summary(chatId).id)
  const isBound = isNew && offer.isBound
  // Keep the last verified address, so that the owner can restore it if the new one is wrong.
  const previousLink = isNew ? undefined : getPairing(dependencies, chatId)
  const earlierAddress = previousLink?.state === 'verified' ? previousLink.address : previousLink?.earlierAddress
  if (isBound || !hadConversation) conversations.resetConversation(chatId, offer.title)
  // A bound agent that needs no handoff is started by its first message.
  const state = !isNew ? 'unverified' : isBound && !hadConversation ? 'verified' : 'new'
  return saveLink(dependencies, {
    chatId,
    link: { ...choice, id: randomUUID(), state, address, earlierAddress },
    generation: chat.summary(chatId).generation,
    mayTakeOver: isNew || !hadConversation ? 1 : 0,
    digest: null,
    expiresAt: null,
  })
}

export function pairCurrentConversation(
  dependencies: PairingDependencies,
  chatId: string,
  link: AgentChoice & { address?: string },
): PairingLink {
  validateAgentChoice(dependencies.driverRegistry, link)
  const { generation } = dependencies.chat.summary(chatId)
  if (!dependencies.conversations.hasConversation(chatId))
    throw new BackchannelError('conflict', 'no_conversation', 'This chat has no conversation to pair.')
  return saveLink(dependencies, {
    chatId,
    link: { ...link, id: randomUUID(), state: 'verified' },
    generation,
    mayTakeOver: 0,
    digest: null,
    expiresAt: null,
  })
}

export function updatePairing(
  dependencies: PairingDependencies,
  chatId: string,
  { model, effort, access }: Omit<AgentChoice, 'agent'>,
): PairingLink {
  const row = requireLinkRow(dependencies, chatId)
  const link = { ...row.link, model, effort, access }
  validateAgentChoice(dependencies.driverRegistry, link)
  saveLink(dependencies, { ...row, link })
  return getPairing(dependencies, chatId)!
}

export function renewPairing(dependencies: PairingDependencies, chatId: string, choice?: AgentChoice): void {
  const { agent, model, effort, access } = requireLinkRow(dependencies, chatId).link
  startPairing(dependencies, chatId, choice ?? { agent, model, effort, access })
}

const isBound = ({ driverRegistry }: PairingDependencies, { agent, state }: PairingLink): boolean =>
  state === 'new' && !!driverRegistry.findAgent(agent)?.offer.isBound

export function getHandoffPrompt(
  { tokens, pendingHandoffs }: PairingDependencies,
  chatId: string,
  isNewConversation: boolean,
): string | undefined {
  if (isNewConversation) pendingHandoffs.add(chatId)
  if (!pendingHandoffs.has(chatId)) return undefined
  // A token marked as used is valid only for the conversation that is attached to the chat.
  const token = tokens.issue(chatId)
  tokens.markUsed(chatId)
  return buildHandoffPrompt(token)
}

export function createChallengePrompt(dependencies: PairingDependencies, chatId: string): string {
  const { clock } = dependencies
  const row = requireLinkRow(dependencies, chatId)
  if (isBound(dependencies, row.link)) return getHandoffPrompt(dependencies, chatId, true)!
  const reference = generateSecret()
  const link = { ...row.link, problem: undefined }
  saveLink(dependencies, { ...row, link, digest: hashSecret(reference), expiresAt: clock.now() + REFERENCE_TTL_MS })
  return buildVerificationPrompt(reference)
}

export function recordConversationStart(
  dependencies: PairingDependencies,
  chatId: string,
  linkId: string,
  address: string | undefined,
): void {
  const row = dependencies.links.get(chatId)
  if (row?.link.id !== linkId) return
  // Verification may have completed before the driver reported its outcome.
  const needsVerification = row.link.state === 'new' && address !== undefined
  const state = isBound(dependencies, row.link) ? 'verified' : needsVerification ? 'unverified' : row.link.state
  saveLink(dependencies, { ...row, link: { ...row.link, state, address: address ?? row.link.address } })
}
