export const formatTokens = (count: number): string =>
  count.toLocaleString(undefined, { notation: 'compact', maximumSignificantDigits: 3 })

const formatDollars = (amount: number): string =>
  amount.toLocaleString(undefined, { style: 'currency', currency: 'USD' })

export function formatCost(costUsd: number | undefined): string {
  if (costUsd === undefined) return 'Not reported'
  return costUsd > 0 && costUsd < 0.005 ? `< ${formatDollars(0.01)}` : formatDollars(costUsd)
}

/** Such as `1 file` or `1,200 files`. */
export const formatCount = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
