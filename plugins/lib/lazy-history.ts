import type { SessionHistory } from '../contracts/index.ts'

/** Calls `loadHistory` on use, so that its code costs no start time or idle memory. */
export const createLazyHistory = (loadHistory: () => Promise<SessionHistory>): SessionHistory => ({
  listSessions: async (context) => (await loadHistory()).listSessions(context),
  readMessages: async (session, context) => (await loadHistory()).readMessages(session, context),
})
