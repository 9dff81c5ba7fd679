import { Type } from '../../../kernel/index.ts'

export const ApprovalsConfig = Type.Object(
  {
    approvalTimeoutMinutes: Type.Union([Type.Number({ exclusiveMinimum: 0, maximum: 10_080 }), Type.Null()], {
      default: 10,
      title: 'Approval timeout under a goal (minutes)',
      description:
        'An unanswered request is then declined for now, so that the agent can do other work. You can still allow it.',
    }),
  },
  { title: 'Chats & goals' },
)
