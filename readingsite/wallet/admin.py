from django.contrib import admin

from readingsite.wallet.batch_admin import BatchAdmin
from readingsite.wallet.models import Batch, Payee, Withdrawal
from readingsite.wallet.payee_admin import PayeeAdmin
from readingsite.wallet.share_admin import ShareAdmin
from readingsite.wallet.withdrawal_admin import WithdrawalAdmin
from redpackets.models import Share

admin.site.register(Withdrawal, WithdrawalAdmin)
admin.site.register(Batch, BatchAdmin)
admin.site.register(Payee, PayeeAdmin)
admin.site.register(Share, ShareAdmin)
