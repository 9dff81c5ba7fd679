// Registers the client's working directory with the owner token, which this process can read. The agent token alone
// must not grant access to a directory.
import { json } from 'node:stream/consumers'
import { getErrorMessage } from '../../../../kernel/index.ts'
import type { ActionOutput, CommandContext } from '../../../contracts/index.ts'
import { listLocalAgents } from '../../../lib/local-agents.ts'
import { requestLoopback } from '../../../lib/loopback-request.ts'
import type { JsonRpcMessage } from './http.ts'

const REQUEST_TIMEOUT_MS = 10_000

type GrantResponse = ActionOutput<'connection.addFolder'> & { error?: { message: string } }

/** Avoids `cli.act`, which caches the port and token: this process outlives restarts and token rotations. */
async function requestGrant(cli: CommandContext, directory: string): Promise<string | undefined> {
  const { origin, token } = await cli.reach('owner')
  const response = await requestLoopback(`${origin}/api/connection.addFolder`, {
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ folder: directory }),
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  })
  const { grant, error } = (await json(response)) as GrantResponse
  if (error) throw new Error(error.message)
  return grant
}

/** Returns a getter for a tool call's grant. Token rotation invalidates a grant, so a call that can create a chat renews it. */
export function createGrantProvider(
  cli: CommandContext,
  directory: string,
): (call: JsonRpcMessage, sessionId: string | undefined) => Promise<string | undefined> {
  const sessionKeys = listLocalAgents(cli.kernel)
    .map(({ sessionKey }) => sessionKey)
    .filter((key) => key !== undefined)
  let cachedGrant: { conversationId: unknown; grant: Promise<string | undefined> } | undefined

  function logFailure(error: unknown): undefined {
    console.error(`${directory} was not added as a project: ${getErrorMessage(error)}`)
  }

  return ({ params }, sessionId) => {
    const metaSessionId = sessionKeys.map((key) => params?._meta?.[key]).find(Boolean)
    const conversationId = sessionId ?? metaSessionId ?? (params?.arguments as { handle?: unknown })?.handle
    if (
      !cachedGrant ||
      !conversationId ||
      conversationId !== cachedGrant.conversationId ||
      params?.name === 'chat_open'
    ) {
      cachedGrant = { conversationId, grant: requestGrant(cli, directory).catch(logFailure) }
    }
    return cachedGrant.grant
  }
}
