export const CHATGPT_ORIGIN = 'https://chatgpt.com'

/**
 * Captures the conversation id. Excludes the project prefix, which can be rewritten, and provisional ids, which contain
 * a colon.
 */
export const CONVERSATION_PATH = /^(?:\/g\/[^/]+)?\/c\/([\w-]+)\/?$/
