"""Adding other machines' weeks to this one's."""

from sidelight.usage.summary import Week, dearest_first, summed, total


def joined_week(own: Week, others: list[Week]) -> Week:
    if not others:
        return own
    days, models = list(own.days.items()), list(own.models.items())
    for week in others:
        shared = {day: spend for day, spend in week.days.items() if day in own.days}
        days += shared.items()
        if all(day in shared or not spend.tokens.total for day, spend in week.days.items()):
            models += week.models.items()
        elif (rest := total(shared.values())).tokens.total:
            # A week that was read before midnight does not say which models the days left had.
            models.append(("", rest))
    return Week(summed(days), dearest_first(models))
