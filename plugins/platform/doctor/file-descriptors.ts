// A service that has run out of file descriptors cannot accept a request, so it is examined from outside.
import { once } from 'node:events'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { connect } from 'node:net'
import { defineCheck, type CommandContext, type Finding } from '../../contracts/index.ts'
import { readEndpointFile } from '../../lib/endpoint-file.ts'
import { signalProcess } from '../../lib/processes.ts'

/** Fewer than this are not enough to start one agent, with its pipes and connections. */
const MIN_FREE_DESCRIPTORS = 16
const WARNING_FRACTION = 0.8
/** Each waiting agent, open app and child process holds at least one descriptor. */
const MIN_DESCRIPTOR_LIMIT = 256
const CONNECT_TIMEOUT_MS = 2000

export const RAISE_LIMIT_HINT =
  'Raise the hard limit on open files (`ulimit -Hn`, or LimitNOFILE in the systemd unit), then restart the service.'

/** The `pid` and `port` of the service that last ran on this data directory, if that process exists. */
function readServiceProcess({ kernel }: CommandContext): { pid: number; port: number } | undefined {
  try {
    const { pid, port } = readEndpointFile(kernel.home, 'agent')
    return pid && signalProcess(pid, 0) ? { pid, port } : undefined
  } catch {
    // The ports check reports an unreadable file.
    return undefined
  }
}

/**
 * The pid of a service that accepts TCP connections, even if it does not respond. Connecting rules out a reused pid.
 */
export async function findListeningPid(cli: CommandContext): Promise<number | undefined> {
  const service = readServiceProcess(cli)
  if (!service) return undefined
  const socket = connect(service.port, '127.0.0.1')
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) })
    return service.pid
  } catch (error) {
    // Node accepts and closes a connection for which it has no descriptor.
    return (error as NodeJS.ErrnoException).code === 'ECONNREFUSED' ? undefined : service.pid
  } finally {
    socket.destroy()
  }
}

/** Reads /proc, and so works on Linux only. */
function checkDescriptorUsage(pid: number, subject: string): Finding {
  const limit = Number(/^Max open files +(\d+)/m.exec(readFileSync(`/proc/${pid}/limits`, 'utf8'))![1])
  const openCount = readdirSync(`/proc/${pid}/fd`).length
  const usage = `${openCount} of ${limit} file descriptors`
  if (limit - openCount < MIN_FREE_DESCRIPTORS) {
    const text = `${subject} has run out of file descriptors: ${openCount} of ${limit} are open, so connections and agents fail (EMFILE).`
    return { state: 'problem', text, remedy: RAISE_LIMIT_HINT }
  }
  if (limit < MIN_DESCRIPTOR_LIMIT || openCount >= limit * WARNING_FRACTION) {
    return { state: 'warning', text: `${subject} uses ${usage}, and may run out.`, remedy: RAISE_LIMIT_HINT }
  }
  return { state: 'ok', text: `${subject} uses ${usage}.` }
}

export const fileDescriptorsCheck = defineCheck({
  name: 'descriptors',
  async run(cli) {
    const pid = (await findListeningPid(cli)) ?? process.pid
    const processDirectory = statSync(`/proc/${pid}/fd`, { throwIfNoEntry: false })
    if (!processDirectory) return []
    // With no service running, this process has the limit that a service started from this shell would inherit.
    return [checkDescriptorUsage(pid, pid === process.pid ? 'Backchannel in this shell' : `The service (pid ${pid})`)]
  },
})
