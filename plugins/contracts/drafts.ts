import { Type } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

export const draftActions = {
  'drafts.getKey': action(
    'Returns the hex-encoded key with which a browser encrypts its drafts when it is signed out. A token rotation does not change it.',
    {},
    Type.Object({ key: Type.String() }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof draftActions> {}
}
