import type { Chat, Message } from '../../contracts/index.ts'

/** The members of `seqs` whose message has `receipt`. A message that the agent has fetched is `delivered`. */
export const filterByReceipt = (chat: Chat, chatId: string, seqs: number[], receipt: Message['receipt']): number[] =>
  seqs.filter((seq) => chat.findMessage(chatId, seq)?.receipt === receipt)
