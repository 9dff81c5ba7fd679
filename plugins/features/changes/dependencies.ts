import type { Chat, ChatProjects, Clock, Db, OwnerApi, Programs, Projects, Timeline } from '../../contracts/index.ts'
import type { ChangesContext } from './config.ts'
import type { Store } from './store.ts'

/** A function takes only the members that it uses. */
export interface ChangesDependencies {
  ctx: ChangesContext
  db: Db
  clock: Clock
  ownerApi: OwnerApi
  chat: Chat
  chatProjects: ChatProjects
  projects: Projects
  programs: Programs | undefined
  timeline: Timeline | undefined
  store: Store
}
