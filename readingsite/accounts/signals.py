from django.dispatch import Signal

# Sent with `users`, a queryset of the accounts that are about to be deleted. Each receiver returns a list of
# sentences on what those accounts still hold, which the delete page shows.
describe_holdings = Signal()
