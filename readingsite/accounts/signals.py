from django.dispatch import Signal

# Sent with `users`, a queryset of the accounts that are about to be deleted. Each receiver returns a list of
# sentences on what those accounts still hold, which the delete page shows.
describe_holdings = Signal()

# Sent with `identities`. A receiver returns the id of the erased account that one of them belonged to.
find_erased = Signal()

# Sent with an unsaved `user` that has been given such an id, and the `identities` that earned it.
returning = Signal()

# Sent with `request`, `user` and `way`, in the transaction that makes a reader's account.
joined = Signal()
