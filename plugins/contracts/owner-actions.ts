import { collection, Type, findInvalidField } from '../../kernel/index.ts'
import type { Static, TObject, TProperties, TSchema } from '../../kernel/index.ts'

/** An owner operation, defined once. The HTTP route and the typed clients are derived from it. */
export interface ActionSpec<Input extends TObject = TObject, Output extends TSchema = TSchema> {
  description: string
  input: Input
  output: Output
  /** The widget may call it, for its own chat. After a handoff it may only `read`. */
  widget?: 'read' | 'write'
  /** Over HTTP it needs no token, and its caller is `anonymous`. It must authorize the call by its input. */
  isPublic?: boolean
}

/** The origin of an action call. The entry point sets it, and no input can. */
export type ActionCaller =
  /** `deviceId` is absent for the owner token. */
  | { kind: 'device'; deviceId?: string }
  | { kind: 'anonymous' }
  | { kind: 'cli' }
  /** `isReadOnly` is true after a handoff. */
  | { kind: 'widget'; chatId: string; isReadOnly: boolean }
  | { kind: 'plugin'; name: string }

export interface ActionContext {
  caller: ActionCaller
}

export interface OwnerAction extends ActionSpec {
  name: string
  run(input: never, context?: ActionContext): unknown
}

type Specs = Record<string, ActionSpec>
type Handlers<S extends Specs> = {
  [Name in keyof S]: (
    input: Static<S[Name]['input']>,
    context: ActionContext,
  ) => Static<S[Name]['output']> | Promise<Static<S[Name]['output']>>
}

export const action = <Input extends TProperties, Output extends TSchema>(
  description: string,
  input: Input,
  output: Output,
): ActionSpec<TObject<Input>, Output> => ({
  description,
  input: Type.Object(input, { additionalProperties: false }),
  output,
})

export const allowWidget = <Spec extends ActionSpec>(widget: 'read' | 'write', spec: Spec): Spec => ({
  ...spec,
  widget,
})

/** Pairs each spec with its handler, for `ctx.add(OwnerActions, ...implement(specs, handlers))`. */
export const implement = <S extends Specs>(specs: S, handlers: Handlers<S>): OwnerAction[] =>
  Object.entries(specs).map(([name, spec]) => ({ name, ...spec, run: handlers[name]! }))

export const OwnerActions = collection<OwnerAction>('owner-api.actions@1', 'name', (item) =>
  findInvalidField(item, { name: 'string', input: 'object', run: 'function' }),
)
