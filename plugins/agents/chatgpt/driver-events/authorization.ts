// Binds each subscribe and unsubscribe request to a chat, before the SDK sends a challenge.
import type { ServerContext, ServerExtension } from '@modelcontextprotocol/server'
import {
  EVENTS_SUBSCRIBE_METHOD,
  EVENTS_UNSUBSCRIBE_METHOD,
  EventsError,
} from '@modelcontextprotocol/server/ext/events'
import type { Conversations } from '../../../contracts/index.ts'
import { SUBSCRIBE_ERRORS } from './prompts.ts'
import type { Subscriber } from './store.ts'
import type { Subscriptions } from './subscriptions.ts'
import { formatPrincipal, toEventsError } from './webhook-store.ts'

/** For `events/list`, which offers webhooks only to a request with a principal. */
const UNBOUND_PRINCIPAL = 'agent'

export interface Authorizer {
  getPrincipal(context: ServerContext): string
  /** Returns `extension` with the middleware on which `getPrincipal` depends. */
  protectExtension(extension: ServerExtension): ServerExtension
}

function addVerificationHint(error: unknown): unknown {
  if (!(error instanceof EventsError) || error.kind !== 'callbackEndpointError') return error
  return new EventsError(
    error.kind,
    `${error.message}. ${SUBSCRIBE_ERRORS.unreachable}`,
    error.data as Record<string, unknown>,
  )
}

export function createAuthorizer(conversations: Conversations, subscriptions: Subscriptions): Authorizer {
  const principals = new WeakMap<ServerContext['mcpReq'], string>()

  function identifySubscriber(params: unknown, { mcpReq }: ServerContext): Subscriber {
    const handle = (params as { arguments?: { handle?: unknown } } | undefined)?.arguments?.handle
    if (handle !== undefined && typeof handle !== 'string')
      throw new EventsError('invalidParams', 'arguments.handle must be a string')
    const chatId = conversations.findChatIdByIdentity({ handle, meta: mcpReq._meta ?? {} })
    if (!chatId) throw new EventsError('forbidden', SUBSCRIBE_ERRORS.noChat)
    const subscriber = subscriptions.getSubscriber(chatId)
    principals.set(mcpReq, formatPrincipal(subscriber))
    return subscriber
  }

  return {
    getPrincipal: ({ mcpReq }) => principals.get(mcpReq) ?? UNBOUND_PRINCIPAL,
    protectExtension: (extension) => ({
      id: extension.id,
      setup(extensionContext) {
        void extension.setup(extensionContext)
        extensionContext.use(EVENTS_SUBSCRIBE_METHOD, async (request, context, next) => {
          try {
            subscriptions.assertCanSubscribe(identifySubscriber(request.params, context))
            return await next(request, context)
          } catch (error) {
            throw addVerificationHint(toEventsError(error))
          }
        })
        extensionContext.use(EVENTS_UNSUBSCRIBE_METHOD, (request, context, next) => {
          identifySubscriber(request.params, context)
          return next(request, context)
        })
      },
    }),
  }
}
