// Warns the owner about an agent that has not connected to Backchannel's MCP server.
import { BoundTokenUsed } from '../../../contracts/index.ts'
import type { DriverContext } from '../config.ts'
import { closeSession } from './lifetime.ts'
import type { LiveSession, Needs } from './state.ts'

/** Returns a set from which each MCP request removes its bound token. */
export function trackUnusedTokens(ctx: DriverContext): Set<string> {
  const unusedTokens = new Set<string>()
  ctx.on(BoundTokenUsed, ({ token }) => unusedTokens.delete(token))
  return unusedTokens
}

/** Runs inside the transaction that commits a completed turn. */
export function reportMissingTools(
  { db, chat, store, unusedTokens }: Needs<'db' | 'chat' | 'store' | 'unusedTokens'>,
  live: LiveSession,
): void {
  const { chatId } = live
  const { title, missingToolsHint } = live.agent.adapter
  if (!missingToolsHint || !unusedTokens.has(live.secrets.token) || store.get(chatId)?.hasToolsWarning) return
  store.update(chatId, { hasToolsWarning: 1 })
  const text = `${title} did not connect to Backchannel's tools, so it cannot finish a goal or send a file. ${missingToolsHint}`
  chat.postEntry(chatId, { role: 'warning', label: 'Missing tools', text })
  // An agent loads its MCP servers at startup, so the owner's fix needs a new process.
  if (!live.hasBackgroundWork) db.afterCommit(() => void closeSession(live))
}
