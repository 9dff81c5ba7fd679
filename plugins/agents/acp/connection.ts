// Starts an agent, and connects the SDK to its process.
import { client, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk'
import type { AnyMessage, ClientApp, ClientConnection, InitializeResponse, Stream } from '@agentclientprotocol/sdk'
import type { JsonProcess, ProcessOptions } from '../../contracts/index.ts'
import { version } from '../../lib/package.ts'
import { createSessionError } from '../../lib/session-error.ts'
import type { ConfiguredAgent } from './agents.ts'
import { ERROR_CODES } from './failures.ts'

const HANDLED_UPDATES = new Set([
  'agent_message_chunk',
  'agent_thought_chunk',
  'available_commands_update',
  'config_option_update',
  'current_mode_update',
  'plan',
  'tool_call',
  'tool_call_update',
  'usage_update',
  'user_message_chunk',
])

/** Resolves when the latest start of an agent with `startsSerially` has succeeded or failed. */
const latestStarts = new WeakMap<ConfiguredAgent, Promise<unknown>>()

export interface AgentConnection {
  connection: ClientConnection
  initialization: InitializeResponse
}

/** The SDK would answer a JSON log line with an error, and print one for each update of an unknown type. */
function isHandledMessage(message: object): message is AnyMessage {
  const { jsonrpc, method, params } = Object(message)
  return jsonrpc === '2.0' && (method !== 'session/update' || HANDLED_UPDATES.has(params?.update?.sessionUpdate))
}

function createStream(agentProcess: JsonProcess): Stream {
  async function* readMessages(): AsyncGenerator<AnyMessage> {
    for await (const message of agentProcess.messages) if (isHandledMessage(message)) yield message
  }
  return {
    readable: ReadableStream.from(readMessages()),
    writable: new WritableStream({ write: (message) => agentProcess.send(message) }),
  }
}

async function startAgent(agent: ConfiguredAgent, options: ProcessOptions, app: ClientApp): Promise<AgentConnection> {
  const createVersionError = (detail: string): Error =>
    createSessionError({
      cause: 'unsupported',
      message: `${agent.title} does not support ACP version ${PROTOCOL_VERSION}: ${detail}. Update it.`,
    })

  const connection = app.connect(createStream(await options.spawn([...agent.args, ...options.extraArgs], agent.env)))
  const initialization = await connection.agent
    .request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: 'backchannel', title: 'Backchannel', version },
      // Without `fs` and `terminal`, the agent uses its own tools under its own permission rules.
      clientCapabilities: {},
    })
    .catch((error: unknown) => {
      const isRejected =
        error instanceof RequestError &&
        (error.code === ERROR_CODES.methodNotFound || error.code === ERROR_CODES.invalidParams)
      throw isRejected ? createVersionError(`it rejected initialize (${error.message})`) : error
    })
  if (initialization?.protocolVersion !== PROTOCOL_VERSION)
    throw createVersionError(`it reported version ${initialization?.protocolVersion}`)
  return { connection, initialization }
}

/** A start that hangs delays the next one until its caller's timeout terminates the process. */
export function connectToAgent(
  agent: ConfiguredAgent,
  options: ProcessOptions,
  app: ClientApp = client(),
): Promise<AgentConnection> {
  if (!agent.startsSerially) return startAgent(agent, options, app)
  const start = Promise.resolve(latestStarts.get(agent)).then(() => startAgent(agent, options, app))
  latestStarts.set(
    agent,
    Promise.allSettled([start]).then(() => {}),
  )
  return start
}
