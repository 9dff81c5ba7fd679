import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { BackchannelError } from '../../../../kernel/index.ts'
import type { ChangeList } from '../../../contracts/index.ts'
import type { Git, GitFactory } from './run.ts'
import { buildReadVariables } from './variables.ts'

export interface Repository {
  /** The real path of the working tree's root. */
  root: string
  /** The opened directory, relative to `root`: empty, or with a final slash. */
  prefix: string
  gitDirectory: string
  /** The Git directory that all worktrees share. */
  commonDirectory: string
  objectFormat: string
  /** For commands that read no working file. With `buildReadVariables(filterNames)`, for those that do. */
  read: Git
  /** Runs with the owner's hooks and filters. Only for an owner action. */
  write: Git
}

export type GitConfig = Map<string, string>

const LOCATION_FLAGS = [
  '--show-object-format',
  '--show-toplevel',
  '--show-prefix',
  '--absolute-git-dir',
  '--git-common-dir',
]

const OPERATION_FILES = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
] as const

export const createNoRepositoryError = (message: string): BackchannelError =>
  new BackchannelError('conflict', 'not_a_repository', message)

export async function openRepository(createGit: GitFactory, directory: string): Promise<Repository> {
  const git = createGit(directory, buildReadVariables())
  // A path may contain a newline, so the values are separated by an unknown option, which Git echoes.
  const separator = `--${randomUUID()}`
  const args = LOCATION_FLAGS.flatMap((flag) => [flag, separator])
  const location = await git(['rev-parse', ...args], { allowedExitCodes: 'any' })
  if (location.exitCode !== 0)
    throw createNoRepositoryError(`Git cannot open a repository at ${directory}: ${location.stderr.trim()}`)
  const [objectFormat, topLevel, prefix, gitDirectory, commonDirectory] = location.stdout
    .toString()
    .split(`\n${separator}\n`)
  const root = await realpath(topLevel!)
  if (prefix && (await git(['check-ignore', '--quiet', '.'], { allowedExitCodes: [1] })).exitCode === 0)
    throw createNoRepositoryError(`The Git repository at ${root} ignores ${directory}.`)
  return {
    root,
    prefix: prefix!,
    gitDirectory: gitDirectory!,
    commonDirectory: await realpath(resolve(root, prefix!, commonDirectory!)),
    objectFormat: objectFormat!,
    read: createGit(root, buildReadVariables()),
    write: createGit(root),
  }
}

export async function readConfig({ read }: Repository): Promise<GitConfig> {
  const { text } = await read(['config', '--list', '-z'])
  return new Map(
    text.split('\0').map((record) => {
      const [key, ...valueLines] = record.split('\n')
      return [key!, valueLines.join('\n')]
    }),
  )
}

/** The names of the subsections of `section`, such as the remotes. */
export function listSubsections(config: GitConfig, section: string): string[] {
  const pattern = new RegExp(`^${section}\\.(.*)\\.[^.]+$`, 's')
  const names = config.keys().map((key) => pattern.exec(key)?.[1])
  return [...new Set(names.filter((name) => name !== undefined))]
}

export function findPushRemote(config: GitConfig, branch: string | undefined): string | undefined {
  const remotes = listSubsections(config, 'remote').filter((name) => config.has(`remote.${name}.url`))
  const keys = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`]
  const candidates = [...keys.map((key) => config.get(key)), 'origin', remotes.length === 1 ? remotes[0] : undefined]
  return candidates.find((name) => name !== undefined && remotes.includes(name))
}

export const findOperation = ({ gitDirectory }: Repository): ChangeList['operation'] =>
  OPERATION_FILES.find(([name]) => existsSync(join(gitDirectory, name)))?.[1]

export async function resolveCommit({ read }: Repository, revision: string): Promise<string | undefined> {
  const { text } = await read(['rev-parse', '--quiet', '--verify', `${revision}^{commit}`], { allowedExitCodes: [1] })
  return text || undefined
}

/** `undefined` if `HEAD` is detached. */
export async function readBranch({ read }: Repository): Promise<string | undefined> {
  const { text } = await read(['symbolic-ref', '--quiet', 'HEAD'], { allowedExitCodes: [1] })
  return text.replace(/^refs\/heads\//, '') || undefined
}

export async function countCommits({ read }: Repository, revisions: string[]): Promise<number> {
  return Number((await read(['rev-list', '--count', '--ignore-missing', ...revisions, '--'])).text)
}

export async function listWorktrees({ read }: Repository): Promise<{ directory: string; branch?: string }[]> {
  const { text } = await read(['worktree', 'list', '--porcelain', '-z'])
  return text
    .split('\0\0')
    .filter(Boolean)
    .map((record) => {
      const fields = record.split('\0')
      const findValue = (prefix: string) => fields.find((field) => field.startsWith(prefix))?.slice(prefix.length)
      return { directory: findValue('worktree ')!, branch: findValue('branch refs/heads/') }
    })
}
