from django.contrib import admin

from readingsite.accounts.models import User
from readingsite.wallet.batch_admin import BatchAdmin
from readingsite.wallet.models import ApprovalRules, Batch, Payee, Withdrawal
from readingsite.wallet.payee_admin import PayeeAdmin
from readingsite.wallet.reader_admin import ReaderAdmin
from readingsite.wallet.rules_admin import ApprovalRulesAdmin
from readingsite.wallet.share_admin import ShareAdmin
from readingsite.wallet.withdrawal_admin import WithdrawalAdmin
from redpackets.models import Share

admin.site.register(Withdrawal, WithdrawalAdmin)
admin.site.register(Batch, BatchAdmin)
admin.site.register(Payee, PayeeAdmin)
admin.site.register(ApprovalRules, ApprovalRulesAdmin)
admin.site.register(Share, ShareAdmin)
# Finance's pages are added to the accounts' admin, which knows nothing of money.
admin.site.unregister(User)
admin.site.register(User, ReaderAdmin)
