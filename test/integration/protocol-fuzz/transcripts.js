// Valid messages of each agent protocol. `steps` are those of one turn, and `endings` the ways in which it ends.
// `getEndStatus(message)` is `completed` or `other` for a message that ends the turn, whatever its remaining fields are.
export const PROMPT_ID = 'prompt'

const createClaudeStream = (event) => ({ type: 'stream_event', event })
const createClaudeAssistant = (...content) => ({ type: 'assistant', message: { content } })
const createClaudeToolUse = (id, name, input) => createClaudeAssistant({ type: 'tool_use', id, name, input })
const createClaudeToolResult = (id, output) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: id, content: 'Output', is_error: false }] },
  tool_use_result: output,
})
const createClaudeResult = (fields) => ({
  type: 'result',
  terminal_reason: 'completed',
  model_usage_since_last_result: { model: { inputTokens: 1, outputTokens: 1, costUSD: 0.1, contextWindow: 100 } },
  ...fields,
})

export const CLAUDE = {
  steps: [
    { type: 'command_lifecycle', command_uuid: PROMPT_ID, state: 'started' },
    { type: 'system', subtype: 'init', model: 'model' },
    { type: 'system', subtype: 'status', status: 'compacting', permissionMode: 'plan' },
    { type: 'system', subtype: 'background_tasks_changed', tasks: [] },
    createClaudeStream({ type: 'message_start', message: { usage: { input_tokens: 1 } } }),
    createClaudeToolUse('a', 'Bash', { command: 'ls' }),
    {
      type: 'control_request',
      request_id: 'request',
      request: {
        subtype: 'can_use_tool',
        tool_name: 'Bash',
        tool_use_id: 'a',
        input: { command: 'ls' },
        permission_suggestions: [
          { type: 'addRules', behavior: 'allow', rules: [{ toolName: 'Bash', ruleContent: 'ls' }] },
        ],
      },
    },
    createClaudeToolResult('a', {}),
    createClaudeToolUse('b', 'Edit', { file_path: '/missing/a.txt', old_string: 'a', new_string: 'b' }),
    createClaudeToolResult('b', {
      structuredPatch: [{ oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines: ['-a', '+b'] }],
    }),
    createClaudeToolUse('c', 'TodoWrite', { todos: [{ content: 'Test', status: 'pending' }] }),
    createClaudeToolResult('c', {}),
    { type: 'rate_limit_event', rate_limit_info: { status: 'allowed', rateLimitType: 'five_hour', resetsAt: 1 } },
    createClaudeStream({ type: 'content_block_delta', delta: { text: 'Done.' } }),
    createClaudeAssistant({ type: 'text', text: 'Done.' }),
    createClaudeStream({ type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 1 } }),
  ],
  endings: {
    completed: createClaudeResult({ subtype: 'success', is_error: false, result: 'Done.' }),
    failed: createClaudeResult({ subtype: 'error_during_execution', is_error: true, errors: ['Failed.'] }),
    interrupted: createClaudeResult({ is_error: true, result: 'Aborted.', terminal_reason: 'aborted_tools' }),
  },
  getEndStatus({ type, subtype, is_error }) {
    if (type === 'result') return is_error || subtype === 'error_during_execution' ? 'other' : 'completed'
  },
  respond: ({ type, request_id }) =>
    type === 'control_request' && { type: 'control_response', response: { subtype: 'success', request_id } },
}

const createCodexMessage = (method, params, id) => ({ id, method, params: { threadId: 'main', ...params } })
const createCodexTurnEnd = (status, error = null, threadId = 'main') =>
  createCodexMessage('turn/completed', { threadId, turn: { id: 'turn', status, error } })
const CODEX_COMMAND = { type: 'commandExecution', id: 'a', command: "/bin/sh -c 'ls'" }
const CODEX_CHANGE = { type: 'fileChange', id: 'b', changes: [{ path: '/a.txt', kind: { type: 'add' }, diff: 'a\n' }] }
const CODEX_TOKENS = { totalTokens: 2, inputTokens: 1, outputTokens: 1 }
const CODEX_RESULTS = { 'config/read': { config: {} }, 'thread/start': { thread: { id: 'main' } } }

export const CODEX = {
  steps: [
    createCodexMessage('turn/started', { turn: { id: 'turn' } }),
    createCodexMessage('item/completed', { item: { type: 'userMessage', id: 'u', clientId: PROMPT_ID } }),
    createCodexMessage('item/started', { item: CODEX_COMMAND }),
    createCodexMessage(
      'item/commandExecution/requestApproval',
      { itemId: 'a', command: 'ls', cwd: '/', availableDecisions: ['accept', 'acceptForSession'] },
      'command',
    ),
    createCodexMessage('item/commandExecution/outputDelta', { itemId: 'a', delta: 'Output' }),
    createCodexMessage('item/completed', { item: { ...CODEX_COMMAND, aggregatedOutput: 'Output', exitCode: 0 } }),
    createCodexMessage('item/started', { item: CODEX_CHANGE }),
    createCodexMessage('item/fileChange/requestApproval', { itemId: 'b', reason: 'Why' }, 'change'),
    createCodexMessage('item/tool/requestUserInput', { questions: [{ id: 'q', question: 'Which?' }] }, 'question'),
    createCodexMessage('serverRequest/resolved', { requestId: 'change' }),
    createCodexMessage('turn/plan/updated', { turnId: 'turn', plan: [{ step: 'Test', status: 'pending' }] }),
    createCodexMessage('item/completed', {
      item: { type: 'subAgentActivity', id: 's', kind: 'started', agentThreadId: 'child', agentPath: '/root/task' },
    }),
    createCodexTurnEnd('failed', { message: 'Failed.' }, 'child'),
    createCodexMessage('account/rateLimits/updated', {
      rateLimits: { primary: { usedPercent: 100, windowDurationMins: 300, resetsAt: 1 } },
    }),
    createCodexMessage('item/completed', { item: { type: 'agentMessage', id: 'm', text: 'Done.' } }),
    createCodexMessage('rawResponseItem/completed', { item: { type: 'message' } }),
    createCodexMessage('rawResponse/completed', {}),
    createCodexMessage('thread/tokenUsage/updated', { tokenUsage: { total: CODEX_TOKENS, last: CODEX_TOKENS } }),
  ],
  endings: {
    completed: createCodexTurnEnd('completed'),
    failed: createCodexTurnEnd('failed', { message: 'Failed.', codexErrorInfo: { other: { httpStatusCode: 500 } } }),
    interrupted: createCodexTurnEnd('interrupted'),
  },
  getEndStatus({ method, params }) {
    if (method === 'turn/completed' && params?.threadId === 'main')
      return params.turn?.status === 'completed' ? 'completed' : 'other'
  },
  respond: ({ id, method }) => method && id !== undefined && { id, result: CODEX_RESULTS[method] ?? { data: [] } },
}

const createAcpMessage = (fields) => ({ jsonrpc: '2.0', ...fields })
const createAcpUpdate = (sessionUpdate, fields) =>
  createAcpMessage({ method: 'session/update', params: { sessionId: 'main', update: { sessionUpdate, ...fields } } })
/** The SDK numbers its requests from 0: `initialize`, `session/new`, then `session/prompt`. */
const ACP_PROMPT_REQUEST_ID = 2
const createAcpResponse = (fields) => createAcpMessage({ id: ACP_PROMPT_REQUEST_ID, ...fields })
const ACP_RESULTS = { initialize: { protocolVersion: 1 }, 'session/new': { sessionId: 'main' } }

export const ACP = {
  steps: [
    createAcpUpdate('available_commands_update', { availableCommands: [{ name: 'test', description: 'Tests' }] }),
    createAcpUpdate('current_mode_update', { currentModeId: 'plan' }),
    createAcpUpdate('tool_call', { toolCallId: 'a', title: 'ls', kind: 'execute', rawInput: { command: ['ls'] } }),
    createAcpMessage({
      id: 'request',
      method: 'session/request_permission',
      params: {
        sessionId: 'main',
        toolCall: { toolCallId: 'a', rawInput: { command: 'ls', cwd: '/' } },
        options: [{ optionId: 'always', kind: 'allow_always', name: 'Always' }],
      },
    }),
    createAcpUpdate('tool_call_update', {
      toolCallId: 'a',
      status: 'completed',
      content: [{ type: 'content', content: { type: 'text', text: 'Output' } }],
      rawOutput: { metadata: { exit: 0 } },
    }),
    createAcpUpdate('tool_call', {
      toolCallId: 'b',
      title: 'Edit',
      kind: 'edit',
      content: [{ type: 'diff', path: '/a.txt', oldText: 'a\n', newText: 'b\n' }],
    }),
    createAcpUpdate('plan', { entries: [{ content: 'Test', status: 'pending', priority: 'high' }] }),
    createAcpUpdate('usage_update', { used: 1, size: 100, cost: { amount: 0.1, currency: 'USD' } }),
    createAcpUpdate('agent_message_chunk', { content: { type: 'text', text: 'Done.' } }),
  ],
  endings: {
    completed: createAcpResponse({ result: { stopReason: 'end_turn', usage: { inputTokens: 1, outputTokens: 1 } } }),
    failed: createAcpResponse({ error: { code: -32603, message: 'Failed.', data: { details: 'Why' } } }),
    interrupted: createAcpResponse({ result: { stopReason: 'cancelled' } }),
  },
  getEndStatus({ jsonrpc, id, result }) {
    if (jsonrpc === '2.0' && id === ACP_PROMPT_REQUEST_ID)
      return result?.stopReason === 'end_turn' ? 'completed' : 'other'
  },
  respond: ({ id, method }) => ACP_RESULTS[method] && createAcpMessage({ id, result: ACP_RESULTS[method] }),
}
