import type { Clock, Db, Mcp, OwnerApi, Projects } from '../../contracts/index.ts'
import type { ChatContext } from './config.ts'
import type { ChangeFeed } from './change-feed.ts'
import type { PresenceTracker } from './presence.ts'
import type { Store } from './store/index.ts'
import type { Waits } from './waits.ts'

/** The services and shared state of this plugin. A function takes only the members that it uses. */
export interface ChatDependencies {
  ctx: ChatContext
  db: Db
  clock: Clock
  ownerApi: OwnerApi
  mcp: Mcp | undefined
  projects: Projects | undefined
  store: Store
  feed: ChangeFeed
  presence: PresenceTracker
  waits: Waits
}

/** The members that `appendEntry` needs. */
export type TranscriptDependencies = Pick<ChatDependencies, 'ctx' | 'clock' | 'store' | 'feed' | 'presence' | 'waits'>

/** The members that releasing a queued message needs. */
export type ReleaseDependencies = TranscriptDependencies & Pick<ChatDependencies, 'db'>
