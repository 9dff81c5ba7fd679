import { BackchannelError } from '../../../../kernel/index.ts'
import { CHATGPT_ORIGIN, CONVERSATION_PATH } from '../../../contracts/index.ts'

const CHATGPT_HOSTS = ['chatgpt.com', 'www.chatgpt.com', 'chat.openai.com']

export const ADDRESS_EXAMPLE = `${CHATGPT_ORIGIN}/c/…`

export const parseConversationId = (address: string): string | undefined =>
  CONVERSATION_PATH.exec(new URL(address).pathname)?.[1]

function validateUrl(url: URL, origin: string): string | undefined {
  if (url.origin !== origin && !CHATGPT_HOSTS.includes(url.host)) return 'That is not an address of ChatGPT.'
  if (url.pathname.startsWith('/share/')) return 'That is a shared snapshot, not the conversation itself.'
  if (url.searchParams.get('temporary-chat') === 'true') return 'A temporary chat cannot be paired.'
  if (/\/c\/[\w-]+(:|%3A)/i.test(url.pathname)) return 'That address is provisional. Wait until it has changed.'
  return parseConversationId(url.href) ? undefined : 'That address names no conversation.'
}

/** Normalises a conversation URL, so that `/c/ID` and `/g/…/c/ID` yield the same address. */
export function parseAddress(text: string, origin: string): string {
  const trimmedText = text.trim().replace(/^[<"']|[>"']$/g, '')
  const url = URL.parse(/^\w+:\/\//.test(trimmedText) ? trimmedText : `https://${trimmedText}`)
  const validationError = url ? validateUrl(url, origin) : 'That is not an address.'
  if (url && !validationError) return `${origin}/c/${parseConversationId(url.href)}`
  const hint = `Open the conversation and copy it from the address bar: ${ADDRESS_EXAMPLE}`
  throw new BackchannelError('invalid', 'invalid_address', `${validationError} ${hint}`)
}
