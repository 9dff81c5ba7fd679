// Runs `codex app-server` briefly, for the settings that `codex mcp` cannot read or write.
import { BackchannelError, getErrorMessage, type Kernel } from '../../../kernel/index.ts'
import { buildChildEnvironment } from '../../lib/child-environment.ts'
import { createJsonProcess } from '../../lib/json-process.ts'
import { connectRpcClient, type RpcClient } from './rpc-client.ts'

const PROCESS_TIMEOUT_MS = 15_000

export type AppServer = Pick<RpcClient, 'sendRequest'>

function throwClientError(method: string, error: unknown): never {
  const message = `\`codex app-server\` failed at ${method}: ${getErrorMessage(error)}`
  throw new BackchannelError('unavailable', 'client_failed', message)
}

export async function withAppServer<T>(kernel: Kernel, callback: (server: AppServer) => Promise<T>): Promise<T> {
  const { execa } = await import('execa')
  const subprocess = execa('codex', ['app-server'], {
    env: buildChildEnvironment(kernel),
    killDescendants: true,
    stderr: 'ignore',
    buffer: false,
    timeout: PROCESS_TIMEOUT_MS,
    reject: false,
  })
  try {
    const client = await connectRpcClient(createJsonProcess(subprocess.stdin, subprocess.stdout)).catch(
      (error: unknown) => throwClientError('initialize', error),
    )
    return await callback({
      sendRequest: <Result>(method: string, params: object) =>
        client.sendRequest<Result>(method, params).catch((error: unknown) => throwClientError(method, error)),
    })
  } finally {
    subprocess.stdin.end()
    await subprocess
  }
}
