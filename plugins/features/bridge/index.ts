import { ConfigChanged, definePlugin, optional } from '../../../kernel/index.ts'
import { Bridge, bridgeActions, Chat, Clock, Conversations, Db, implement } from '../../contracts/index.ts'
import {
  ChatProjects,
  OwnerActions,
  OwnerApi,
  Programs,
  Projects,
  Timeline,
  ToolExtensions,
} from '../../contracts/index.ts'
import { bridgeCheck } from './check.ts'
import { BridgeConfig } from './config.ts'
import { createProjectResolver } from './projects.ts'
import { createServerRegistry } from './registry.ts'
import { createCallRecorder } from './timeline.ts'
import { openToolCache } from './tool-cache.ts'

export default definePlugin({
  name: 'bridge',
  provides: Bridge,
  needs: {
    db: Db,
    clock: Clock,
    programs: Programs,
    ownerApi: optional(OwnerApi),
    chat: optional(Chat),
    projects: optional(Projects),
    chatProjects: optional(ChatProjects),
    conversations: optional(Conversations),
    timeline: optional(Timeline),
  },
  config: { at: '', schema: BridgeConfig },
  checks: [bridgeCheck],
  setup(ctx, { db, clock, programs, ownerApi, chat, projects, chatProjects, conversations, timeline }) {
    const servers = createServerRegistry(ctx, {
      clock,
      programs,
      store: openToolCache(db, ctx.name),
      projectResolver: createProjectResolver(ctx, chat, projects, chatProjects),
      // Deferred, because an instance reports its start before it is registered.
      onChange: () => queueMicrotask(() => ownerApi?.publish('bridge.changed', servers.getStatus())),
    })
    // By `onReady` every plugin has registered its tools, so a server cannot claim one of their names.
    ctx.onReady(servers.syncWithConfig)
    ctx.on(ConfigChanged, servers.syncWithConfig)
    ctx.onStop(servers.stop)
    if (conversations && timeline) ctx.add(ToolExtensions, createCallRecorder(ctx, servers, conversations, timeline))
    ctx.add(
      OwnerActions,
      ...implement(bridgeActions, {
        'bridge.status': servers.getStatus,
        'bridge.restart': ({ name }) => {
          servers.restart(name)
          return servers.getStatus()
        },
      }),
    )
    return { getStatus: servers.getStatus }
  },
})
