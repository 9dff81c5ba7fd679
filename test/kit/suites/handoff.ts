import type { Json, TestChat } from '../clients.ts'
import type { TestKernel } from '../kernel.ts'

/** Hands `chat` off to a new conversation, and returns the result of its `continue_task` call. */
export async function handOffChat(test: TestKernel, chat: TestChat): Promise<Json> {
  const { continuationToken } = await chat.act('chat.handoff')
  return test.conversation()('continue_task', { continuationToken })
}
