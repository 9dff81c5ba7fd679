// Sends the owner's notes and answers as user messages, where the protocol has no field for them.
import type { RpcClient } from '../rpc-client.ts'

/** Neither member rejects. */
export interface Messenger {
  /** Joins the running turn of `threadId`, or else that of the main thread. It never restarts a stopped turn. */
  sendNote(threadId: string, text: string): Promise<unknown>
  /** Joins the running turn of the main thread, or starts one. */
  sendAnswer(text: string): Promise<unknown>
}

export const buildTextInput = (text: string): object => ({ type: 'text', text, text_elements: [] })

export function createMessenger(
  client: RpcClient,
  mainThreadId: string,
  turnIds: ReadonlyMap<string, string>,
): Messenger {
  function steerThread(threadId: string, text: string): Promise<unknown> {
    const params = { threadId, expectedTurnId: turnIds.get(threadId) ?? '', input: [buildTextInput(text)] }
    return client.sendRequest('turn/steer', params)
  }

  return {
    sendNote: (threadId, text) =>
      steerThread(threadId, text)
        .catch(() => steerThread(mainThreadId, text))
        .catch(() => undefined),
    sendAnswer: (text) =>
      client
        .sendRequest('turn/start', { threadId: mainThreadId, input: [buildTextInput(text)] })
        .catch(() => undefined),
  }
}
