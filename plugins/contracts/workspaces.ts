import { service, Type } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

/** The working directories of driver-started agents whose chat has no project. They are outside the data directory. */
export interface Workspaces {
  /** `undefined` if the chat has no workspace on disk. */
  getDirectory(chatId: string): string | undefined
}

export const Workspaces = service<Workspaces>('workspaces@1')

export const workspaceActions = {
  'workspace.get': action(
    'Returns what deleting the chat affects: its workspace, if that contains any file, and the process of an agent that Backchannel started.',
    { chatId: Type.String() },
    Type.Object({
      directory: Type.Optional(Type.String()),
      agentProcess: Type.Optional(Type.Enum(['running', 'exited'])),
    }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof workspaceActions> {}
}
