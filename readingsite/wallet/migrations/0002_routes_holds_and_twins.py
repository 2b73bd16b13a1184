from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('wallet', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='payee',
            name='twin_number',
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name='withdrawal',
            name='hold',
            field=models.CharField(blank=True, choices=[('by_staff', 'Held by finance'), ('payee_released', 'Held: its payee was released'), ('account_deleted', 'Held: deleted while frozen or inactive')], db_default='', default='', max_length=16, verbose_name='hold'),
        ),
        migrations.AddField(
            model_name='withdrawal',
            name='route',
            field=models.CharField(blank=True, choices=[('file', 'In a file'), ('perhaps_file', 'Perhaps in a file'), ('by_hand', 'Paid without a file')], db_default='', default='', max_length=16, verbose_name='sent'),
        ),
        migrations.AddField(
            model_name='withdrawal',
            name='sent_at',
            field=models.DateTimeField(blank=True, null=True, verbose_name='sent at'),
        ),
        migrations.AddField(
            model_name='withdrawal',
            name='sent_by',
            field=models.CharField(blank=True, db_default='', default='', max_length=150, verbose_name='sent by'),
        ),
        migrations.AddField(
            model_name='withdrawal',
            name='stated_unpaid',
            field=models.BooleanField(db_default=False, default=False, null=True),
        ),
        migrations.AlterField(
            model_name='payee',
            name='key',
            field=models.CharField(max_length=64),
        ),
    ]
