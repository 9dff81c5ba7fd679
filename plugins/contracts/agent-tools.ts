import { collection, findInvalidField, type Static, type TObject, type TProperties } from '../../kernel/index.ts'

export const BLOCKS = Symbol.for('backchannel.blocks')
export const META = Symbol.for('backchannel.meta')

/**
 * The JSON object that the model reads. The model trusts top-level fields as Backchannel's own, so nest untrusted text
 * inside a field, where it cannot be mistaken for a `notice` or the owner's `messages`.
 */
export type ToolResult = Record<string, unknown> & {
  /** MCP content blocks, such as an image, to follow the JSON. */
  [BLOCKS]?: object[]
  /** The result's `_meta`, which hosts do not show to the model. */
  [META]?: Record<string, unknown>
}

export interface Progress {
  progress: number
  total?: number
  message?: string
}

export interface ToolCall {
  tool: AgentTool
  /** Validated against the tool's `input` before any middleware runs. */
  args: Record<string, unknown>
  /** The request's `_meta`, in which clients identify their conversation. */
  meta: Record<string, unknown>
  /** The token of the chat-bound URL on which the call arrived. */
  boundToken?: string
  /** The caller is a live session, which receives owner messages and replies through its agent's own protocol. */
  isLiveSession?: boolean
  /** The ids of the MCP extensions that the client declared, such as `io.modelcontextprotocol/ui`. */
  clientExtensions?: readonly string[]
  /** The client name, if the request includes one. */
  client?: string
  /** Aborts when the connection closes, the client cancels or the service stops. */
  signal: AbortSignal
  /** Sends a progress notification. Present only if the client requested progress. */
  reportProgress?(progress: Progress): void
}

/** The fields that identify the client of any request. */
export type ToolCaller = Pick<ToolCall, 'meta' | 'boundToken' | 'isLiveSession' | 'clientExtensions'>

export interface AgentTool<Input extends TProperties = TProperties> {
  name: string
  title: string
  /** The only documentation of the tool that the model receives. */
  description: string
  input: Input
  /**
   * For a proxied tool: the rest of its JSON Schema, apart from the properties in `input`. Its arguments are then
   * passed to `run` without validation, except that those added by extensions are removed.
   */
  rawSchema?: Record<string, unknown>
  /** Clients use these hints to decide whether to ask the owner for approval, so all four are required. */
  annotations: { readOnlyHint: boolean; destructiveHint: boolean; idempotentHint: boolean; openWorldHint: boolean }
  /**
   * `work` (the default) marks the agent as working; `control` only reads or signals chat state; `wait` is a control
   * call that can safely be cancelled at any time.
   */
  kind?: 'work' | 'control' | 'wait'
  /**
   * `opens`: the tool issues a handle to a client that sends no conversation id. `joins`: no chat is created for the
   * call, and the tool resolves the chat itself.
   */
  conversation?: 'opens' | 'joins'
  /**
   * Whether `tools/list` shows the tool to `caller`; defaults to true. `run` must still reject a caller from which it
   * is hidden.
   */
  isListed?(caller: ToolCaller): boolean
  /** For a live session, `false` withholds the tool, and an object changes how it is listed. */
  liveSession?: false | { description?: string; unlistedInputs?: string[] }
  /**
   * A BackchannelError is returned to the model, with its `details` merged into the result. Any other error is logged.
   */
  run(args: Static<TObject<Input>>, call: ToolCall): ToolResult | Promise<ToolResult>
}

export const defineTool = <Input extends TProperties>(tool: AgentTool<Input>): AgentTool => tool as unknown as AgentTool

/** Middleware that applies to every tool. */
export interface ToolExtension {
  /** Arguments that every tool accepts besides its own. */
  input?: TProperties
  /** The keys of `input` that are not listed for a live session. */
  liveSession?: { unlistedInputs: string[] }
  /** Added to the `_meta` with which a tool is listed. */
  meta?(tool: AgentTool, caller: ToolCaller): Record<string, unknown> | undefined
  /** Runs around each call whose arguments are valid. */
  around?(call: ToolCall, next: () => Promise<ToolResult>): Promise<ToolResult>
  /** Returns a sentence for the `notice` of any result, including errors. It must not contain owner message text. */
  notice?(call: ToolCall): string | undefined
}

export const AgentTools = collection<AgentTool>(
  'mcp.tools@1',
  'name',
  (tool) =>
    findInvalidField(tool, { name: 'string', input: 'object', run: 'function' }) ??
    (Object.values(tool.input).some((schema) => typeof schema === 'string' || Array.isArray(schema)) &&
      'input must map each argument to its schema, as { city: Type.String() } does'),
)
export const ToolExtensions = collection<ToolExtension>('mcp.extensions@1')
