import { service, Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

export const SetupStep = Type.Object({ text: Type.String(), paste: Type.Optional(Type.String()) })
export type SetupStep = Static<typeof SetupStep>

/** An agent type and its setup instructions. */
export const Connection = Type.Object({
  title: Type.String(),
  steps: Type.Array(SetupStep),
  /** The time of the latest call in any chat that currently has this agent type. */
  lastCalledAt: Type.Optional(Type.Integer()),
})
export type Connection = Static<typeof Connection>

export interface Connections {
  list(): Promise<Connection[]>
}

export const Connections = service<Connections>('connections@2')

export const connectionActions = {
  'connection.list': action(
    'Lists the setup instructions and the time of the last call for each agent type.',
    {},
    Type.Object({ connections: Type.Array(Connection) }),
  ),
  'connection.addFolder': action(
    "Adds an agent's working directory as an unshared project, unless it is inside a project, is disallowed, or `connections.addProjects` is false.",
    { folder: Type.String({ minLength: 1 }) },
    Type.Object({ name: Type.Optional(Type.String()), grant: Type.Optional(Type.String()) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof connectionActions> {}
}
