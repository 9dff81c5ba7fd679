// Reads the operating system's list of processes.
import { execFile, execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import { buildMinimalEnvironment } from './child-environment.ts'
import { signalProcess } from './processes.ts'

export interface ProcessEntry {
  pid: number
  parentId: number
  groupId: number
  /** Its `BACKCHANNEL_…` environment variables, each as `NAME=value`. */
  variables: string[]
}

const isBackchannelVariable = (entry: string): boolean => entry.startsWith('BACKCHANNEL_')

/** The fields of `/proc/<pid>/stat` after the command name, which may itself hold spaces and parentheses. */
const splitStatFields = (stat: string): string[] => stat.slice(stat.lastIndexOf(') ') + 2).split(' ')

/** Distinguishes a process from a later one with the same `pid`. `undefined` if the process has exited. */
export function getProcessStartTime(pid: number): string | undefined {
  const { platform } = process
  if (platform === 'win32') return undefined
  try {
    if (platform !== 'linux') {
      const env = buildMinimalEnvironment()
      return execFileSync('ps', ['-o', 'lstart=', '-p', `${pid}`], { encoding: 'utf8', env }).trim()
    }
    const fields = splitStatFields(readFileSync(`/proc/${pid}/stat`, 'utf8'))
    if (fields[0] === 'Z') return undefined
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${fields[19]}`
  } catch {
    return undefined
  }
}

async function readProcEntry(pid: number): Promise<ProcessEntry | undefined> {
  const statText = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => undefined)
  if (!statText) return undefined
  const [state, parentId, groupId] = splitStatFields(statText)
  if (state === 'Z') return undefined
  const environment = await readFile(`/proc/${pid}/environ`, 'latin1').catch(() => '')
  return {
    pid,
    parentId: Number(parentId),
    groupId: Number(groupId),
    variables: environment.split('\0').filter(isBackchannelVariable),
  }
}

/** False for a zombie, and for a later process with the same `pid` if `startTime` is given. */
export function isProcessRunning(pid: number, startTime?: string | null): boolean {
  if (process.platform === 'win32') return signalProcess(pid, 0)
  const currentStartTime = getProcessStartTime(pid)
  return !!currentStartTime && currentStartTime === (startTime ?? currentStartTime)
}

/** Parses the output of macOS's `ps -E`, which appends the environment to the command. */
export function parsePsOutput(output: string): ProcessEntry[] {
  const entries: ProcessEntry[] = []
  for (const line of output.split('\n')) {
    const [pid, parentId, groupId, state, ...words] = line.trim().split(/\s+/)
    if (!state || state.startsWith('Z') || !/^\d+ \d+$/.test(`${pid} ${groupId}`)) continue
    entries.push({
      pid: Number(pid),
      parentId: Number(parentId),
      groupId: Number(groupId),
      variables: words.filter(isBackchannelVariable),
    })
  }
  return entries
}

const listProcPids = async (): Promise<number[]> => (await readdir('/proc')).map(Number).filter(Number.isInteger)

async function runPs(args: string[]): Promise<string> {
  const options = { maxBuffer: Infinity, env: buildMinimalEnvironment() }
  return (await promisify(execFile)('ps', args, options)).stdout
}

/** Every live process; zombies are left out. Empty on Windows, which does not expose other processes' environments. */
export async function listProcesses(platform: NodeJS.Platform = process.platform): Promise<ProcessEntry[]> {
  if (platform === 'win32') return []
  if (platform !== 'linux') return parsePsOutput(await runPs(['-AEww', '-o', 'pid=,ppid=,pgid=,state=,command=']))
  const entries = await Promise.all((await listProcPids()).map(readProcEntry))
  return entries.filter((entry) => entry !== undefined)
}

export interface TerminalProcess {
  pid: number
  /** Outside Linux, an argument with spaces is split. */
  argv: string[]
}

async function readTerminalProcess(pid: number): Promise<TerminalProcess> {
  const terminalDevice = splitStatFields(await readFile(`/proc/${pid}/stat`, 'utf8'))[4]
  return { pid, argv: terminalDevice === '0' ? [] : (await readFile(`/proc/${pid}/cmdline`, 'utf8')).split('\0') }
}

/** The processes that have a controlling terminal. Empty on Windows. */
export async function listTerminalProcesses(platform: NodeJS.Platform = process.platform): Promise<TerminalProcess[]> {
  if (platform === 'win32') return []
  if (platform !== 'linux') {
    const lines = (await runPs(['-Aww', '-o', 'pid=,tty=,command='])).matchAll(/^ *(\d+) +[^?\s]+ +(.+)/gm)
    return Array.from(lines, ([, pid, command]) => ({ pid: Number(pid), argv: command!.split(' ') }))
  }
  const entries = await Promise.all(
    (await listProcPids()).map((pid) => readTerminalProcess(pid).catch(() => undefined)),
  )
  return entries.filter((entry): entry is TerminalProcess => !!entry?.argv[0])
}
