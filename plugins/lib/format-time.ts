/** The owner may be in another time zone than the service, so the zone is named. */
export const formatDateTime = (time: number): string =>
  new Date(time).toLocaleString('en-GB', {
    day: 'numeric',
    month: 'short',
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  })

export const isValidTime = (time: number | undefined): time is number =>
  !!time && !Number.isNaN(new Date(time).getTime())
