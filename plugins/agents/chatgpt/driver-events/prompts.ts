// The text that the model reads.

export const EVENT_NAME = 'backchannel.wake'

export const EVENT_DESCRIPTION =
  "Fires when this conversation's Backchannel chat has a new message from the owner, or unfinished work. On each event, call chat_read."

export const HANDLE_DESCRIPTION = "The chat's handle, if the owner or a tool result gave you one."

export const SUBSCRIBE_ERRORS = {
  noChat:
    'arguments.handle identifies no chat, or the chat was handed off. Ask the owner for the line under "Wake by events" in the chat\'s menu.',
  blocked:
    'The owner ended the subscription of this chat. Subscribe again only with a new line from "Wake by events" in the chat\'s menu.',
  unreachable:
    'delivery.url must resolve to public addresses only, accept an HTTPS connection, and echo the challenge without a redirect.',
}

export const buildSubscribePrompt = (handle: string): string =>
  `Subscribe to Backchannel's ${EVENT_NAME} event with handle "${handle}", and keep the subscription renewed. ` +
  'Each time it fires, call chat_read with that handle and act on the result. If my goal is active, get it with goal_read and continue it.'

/** A woken run may have a new conversation id, so it needs the `handle` to reach its chat. */
export const buildEventPrompt = (prompt: string, handle: unknown): string =>
  typeof handle === 'string' ? `${prompt} Pass handle ${JSON.stringify(handle)} to every Backchannel tool.` : prompt
