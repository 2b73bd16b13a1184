from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('wallet', '0003_fill_routes_holds_and_keys'),
    ]

    operations = [
        migrations.AddConstraint(
            model_name='payee',
            constraint=models.UniqueConstraint(fields=('key', 'twin_number'), name='one_reader_per_payee'),
        ),
        migrations.AddConstraint(
            model_name='withdrawal',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('route', ''), _negated=True), ('batch', None), _negated=True), name='withdrawal_sent_without_batch'),
        ),
        migrations.AddConstraint(
            model_name='withdrawal',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('route', ''), _negated=True), ('sent_at', None), _negated=True), name='withdrawal_sent_without_time'),
        ),
        migrations.AddConstraint(
            model_name='withdrawal',
            constraint=models.CheckConstraint(condition=models.Q(('route', ''), ('state', 'paid'), _negated=True), name='withdrawal_paid_but_never_sent'),
        ),
        migrations.AddConstraint(
            model_name='withdrawal',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('route', ''), _negated=True), ('state__in', ['failed', 'rejected']), ('stated_unpaid', False), _negated=True), name='withdrawal_sent_and_given_back'),
        ),
        migrations.AddConstraint(
            model_name='withdrawal',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('hold', ''), _negated=True), models.Q(('state__in', ['requested', 'batched']), _negated=True), _negated=True), name='withdrawal_settled_but_held'),
        ),
    ]
